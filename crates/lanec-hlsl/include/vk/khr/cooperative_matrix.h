// Matrices that the invocations of a scope hold and multiply together:
// <https://github.khronos.org/SPIRV-Registry/extensions/KHR/SPV_KHR_cooperative_matrix.html>.
#pragma once
#include <vk/opcode_selector.h>
#include <vk/spirv.h>

namespace vk {
namespace detail {

// The memory operands of a load or a store that other invocations must see in order.
static const uint sharedLoad = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerVisibleMask;
static const uint sharedStore = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerAvailableMask;

// An address is an element of a buffer, which is passed by reference, or a pointer.
#define LANEC_MATRIX_ACCESSES(suffix, passing)                                                     \
  template <typename M, typename P>                                                                \
  [[vk::ext_instruction(/* OpCooperativeMatrixLoadKHR */ 4457)]] M load##suffix(                   \
      passing P address, uint layout, uint stride, [[vk::ext_literal]] uint operands, uint scope); \
  template <typename M, typename P>                                                                \
  [[vk::ext_instruction(/* OpCooperativeMatrixStoreKHR */ 4458)]] void store##suffix(              \
      passing P address, M value, uint layout, uint stride, [[vk::ext_literal]] uint operands,     \
      uint scope);
LANEC_MATRIX_ACCESSES(Element, [[vk::ext_reference]])
LANEC_MATRIX_ACCESSES(Through, )
#undef LANEC_MATRIX_ACCESSES

template <typename M, typename P>
[[vk::ext_instruction(/* OpCooperativeMatrixLoadKHR */ 4457)]] M loadElement(
    [[vk::ext_reference]] P address, uint layout, uint stride, [[vk::ext_literal]] uint operands);

template <typename M, typename P>
[[vk::ext_instruction(/* OpCooperativeMatrixStoreKHR */ 4458)]] void storeElement(
    [[vk::ext_reference]] P address, M value, uint layout, uint stride,
    [[vk::ext_literal]] uint operands);

template <typename Component, typename M>
[[vk::ext_instruction(/* OpAccessChain */ 65)]]
Pointer</* Function */ 7, Component> component([[vk::ext_reference]] M whole, uint index);

template <typename A, typename B, typename C>
[[vk::ext_instruction(/* OpCooperativeMatrixMulAddKHR */ 4459)]]
C multiplyAdd(A a, B b, C c, [[vk::ext_literal]] uint operands);

} // namespace detail

namespace khr {

template <typename Component, Scope scope, uint rows, uint columns, CooperativeMatrixUse use>
struct CooperativeMatrix {
  using SpirvMatrixType
      [[vk::ext_extension("SPV_KHR_cooperative_matrix")]]
      [[vk::ext_capability(/* CooperativeMatrixKHR */ 6022)]]
      [[vk::ext_capability(/* VulkanMemoryModel */ 5345)]] =
      SpirvOpaqueType</* OpTypeCooperativeMatrixKHR */ 4456, Component,
                      integral_constant<uint, scope>, integral_constant<uint, rows>,
                      integral_constant<uint, columns>, integral_constant<uint, use> >;
  typedef util::ArithmeticSelector<Component> Arithmetic;

  static const bool hasSignedIntegerComponentType = detail::Number<Component>::isSignedInteger;

  SpirvMatrixType _matrix;

  static CooperativeMatrix of(SpirvMatrixType value) {
    CooperativeMatrix made = {value};
    return made;
  }

  // Gives a matrix in which every component is `value`.
  static CooperativeMatrix Splat(Component value) {
    return of(detail::instruction</* OpCompositeConstruct */ 80, SpirvMatrixType>(value));
  }

  // Gives the number of components that this invocation holds, which `Get` and `Set` index.
  static uint GetLength() {
    return detail::instruction</* OpCooperativeMatrixLengthKHR */ 4460, uint>(Splat(0)._matrix);
  }

  Component Get(uint index) {
    SpirvMatrixType copy = _matrix;
    return detail::instruction</* OpLoad */ 61, Component>(detail::component<Component>(copy, index));
  }

  void Set(Component value, uint index) {
    SpirvMatrixType copy = _matrix;
    detail::instruction</* OpStore */ 62, void>(detail::component<Component>(copy, index), value);
    _matrix = copy;
  }

  template <typename Other> CooperativeMatrix<Other, scope, rows, columns, use> cast() {
    typedef CooperativeMatrix<Other, scope, rows, columns, use> Cast;
    typedef util::ConversionSelector<Component, Other> Conversion;
    return Cast::of(Conversion::template Convert<typename Cast::SpirvMatrixType>(_matrix));
  }

  // These work on each component alone.
  CooperativeMatrix negate() { return of(Arithmetic::Negate(_matrix)); }
  CooperativeMatrix operator+(CooperativeMatrix right) { return of(Arithmetic::Add(_matrix, right._matrix)); }
  CooperativeMatrix operator-(CooperativeMatrix right) { return of(Arithmetic::Sub(_matrix, right._matrix)); }
  CooperativeMatrix operator*(CooperativeMatrix right) { return of(Arithmetic::Mul(_matrix, right._matrix)); }
  CooperativeMatrix operator/(CooperativeMatrix right) { return of(Arithmetic::Div(_matrix, right._matrix)); }
  CooperativeMatrix operator*(Component factor) {
    return of(detail::instruction</* OpMatrixTimesScalar */ 143, SpirvMatrixType>(_matrix, factor));
  }

  // A stride counts the elements of the buffer or array from one row or column to the next.
  template <uint operands, CooperativeMatrixLayout layout, typename T>
  static CooperativeMatrix Load(StructuredBuffer<T> buffer, uint first, uint stride) {
    return of(detail::loadElement<SpirvMatrixType>(buffer[first], layout, stride, operands));
  }

  template <uint operands, CooperativeMatrixLayout layout, typename T>
  static CooperativeMatrix Load(RWStructuredBuffer<T> buffer, uint first, uint stride) {
    return of(detail::loadElement<SpirvMatrixType>(buffer[first], layout, stride, operands));
  }

  template <uint operands, CooperativeMatrixLayout layout, typename T>
  static CooperativeMatrix CoherentLoad(globallycoherent RWStructuredBuffer<T> buffer, uint first, uint stride) {
    return of(detail::loadElement<SpirvMatrixType>(buffer[first], layout, stride,
                                                   operands | detail::sharedLoad, ScopeQueueFamily));
  }

  template <uint operands, CooperativeMatrixLayout layout, typename T>
  static CooperativeMatrix Load(WorkgroupSpirvPointer<T> first, uint stride) {
    return of(detail::loadThrough<SpirvMatrixType>(first, layout, stride,
                                                   operands | detail::sharedLoad, ScopeWorkgroup));
  }

  template <uint operands, CooperativeMatrixLayout layout, typename T>
  void Store(RWStructuredBuffer<T> buffer, uint first, uint stride) {
    detail::storeElement(buffer[first], _matrix, layout, stride, operands);
  }

  template <uint operands, CooperativeMatrixLayout layout, typename T>
  void CoherentStore(globallycoherent RWStructuredBuffer<T> buffer, uint first, uint stride) {
    detail::storeElement(buffer[first], _matrix, layout, stride, operands | detail::sharedStore,
                         ScopeQueueFamily);
  }

  template <uint operands, CooperativeMatrixLayout layout, typename T>
  void Store(WorkgroupSpirvPointer<T> first, uint stride) {
    detail::storeThrough(first, _matrix, layout, stride, operands | detail::sharedStore, ScopeWorkgroup);
  }

  // These are the same, with no memory operands.
  template <CooperativeMatrixLayout layout, typename Buffer>
  static CooperativeMatrix Load(Buffer buffer, uint first, uint stride) {
    return Load<0, layout>(buffer, first, stride);
  }

  template <CooperativeMatrixLayout layout, typename T>
  static CooperativeMatrix CoherentLoad(globallycoherent RWStructuredBuffer<T> buffer, uint first, uint stride) {
    return CoherentLoad<0, layout>(buffer, first, stride);
  }

  template <CooperativeMatrixLayout layout, typename T>
  static CooperativeMatrix Load(WorkgroupSpirvPointer<T> first, uint stride) {
    return Load<0, layout>(first, stride);
  }

  template <CooperativeMatrixLayout layout, typename T>
  void Store(RWStructuredBuffer<T> buffer, uint first, uint stride) {
    Store<0, layout>(buffer, first, stride);
  }

  template <CooperativeMatrixLayout layout, typename T>
  void CoherentStore(globallycoherent RWStructuredBuffer<T> buffer, uint first, uint stride) {
    CoherentStore<0, layout>(buffer, first, stride);
  }

  template <CooperativeMatrixLayout layout, typename T>
  void Store(WorkgroupSpirvPointer<T> first, uint stride) {
    Store<0, layout>(first, stride);
  }
};

template <typename T, Scope scope, uint rows, uint columns>
using CooperativeMatrixA = CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAKHR>;

template <typename T, Scope scope, uint rows, uint columns>
using CooperativeMatrixB = CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixBKHR>;

template <typename T, Scope scope, uint rows, uint columns>
using CooperativeMatrixAccumulator =
    CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAccumulatorKHR>;

// Both give `a * b + c`. The low four bits of the operands say that all the integers have signs.
#define LANEC_MULTIPLY_ADD(name, operands)                                                         \
  template <typename T, Scope scope, uint rows, uint columns, uint inner>                          \
  CooperativeMatrixAccumulator<T, scope, rows, columns> name(                                      \
      CooperativeMatrixA<T, scope, rows, inner> a, CooperativeMatrixB<T, scope, inner, columns> b, \
      CooperativeMatrixAccumulator<T, scope, rows, columns> c) {                                   \
    const uint signs = detail::Number<T>::isSignedInteger ? 0xf : 0;                               \
    return c.of(detail::multiplyAdd(a._matrix, b._matrix, c._matrix, signs | operands));           \
  }
LANEC_MULTIPLY_ADD(cooperativeMatrixMultiplyAdd, CooperativeMatrixOperandsMaskNone)
LANEC_MULTIPLY_ADD(cooperativeMatrixSaturatingMultiplyAdd,
                   CooperativeMatrixOperandsSaturatingAccumulationKHRMask)
#undef LANEC_MULTIPLY_ADD

} // namespace khr
} // namespace vk
