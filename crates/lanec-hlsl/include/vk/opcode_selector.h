// Arithmetic and conversions on inline SPIR-V types, by the type of their components.
#pragma once

namespace vk {
namespace detail {

template <typename T> struct Number {
  static const bool isFloat = T(1) / T(2) > T(0);
  static const bool isSigned = T(0) - T(1) < T(0);
  static const bool isSignedInteger = isSigned && !isFloat;
};

template <uint Opcode, typename Result, typename A>
[[vk::ext_instruction(Opcode)]] Result instruction(A a);

template <uint Opcode, typename Result, typename A, typename B>
[[vk::ext_instruction(Opcode)]] Result instruction(A a, B b);

} // namespace detail

namespace util {

template <typename Component> struct ArithmeticSelector {
  // The opcode for floats follows that for integers.
  static const uint kind = detail::Number<Component>::isFloat;
  // OpUDiv, OpSDiv and OpFDiv follow each other.
  static const uint divide = 134 + kind + detail::Number<Component>::isSigned;

  template <typename T> static T Negate(T a) { return detail::instruction<126 + kind, T>(a); }
  template <typename T> static T Add(T a, T b) { return detail::instruction<128 + kind, T>(a, b); }
  template <typename T> static T Sub(T a, T b) { return detail::instruction<130 + kind, T>(a, b); }
  template <typename T> static T Mul(T a, T b) { return detail::instruction<132 + kind, T>(a, b); }
  template <typename T> static T Div(T a, T b) { return detail::instruction<divide, T>(a, b); }
};

template <typename From, typename To> struct ConversionSelector {
  typedef detail::Number<From> Source;
  typedef detail::Number<To> Target;

  static const uint opcode =
      Source::isFloat && !Target::isFloat ? /* OpConvertFToU, OpConvertFToS */ 109 + Target::isSigned
      : !Source::isFloat && Target::isFloat ? /* OpConvertUToF, OpConvertSToF */ 112 - Source::isSigned
      : sizeof(From) == sizeof(To)          ? /* OpCopyObject */ 83
      : Source::isFloat                     ? /* OpFConvert */ 115
                                            : /* OpUConvert, OpSConvert */ 113 + Source::isSigned;

  template <typename Result, typename T> static Result Convert(T value) {
    return detail::instruction<opcode, Result>(value);
  }
};

} // namespace util
} // namespace vk
