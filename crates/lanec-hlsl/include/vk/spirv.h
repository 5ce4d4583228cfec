// SPIR-V's numbers for scopes, memory operands and cooperative matrices, and a pointer to
// group-shared memory: <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html>.
#pragma once

namespace vk {

enum Scope {
  ScopeCrossDevice,
  ScopeDevice,
  ScopeWorkgroup,
  ScopeSubgroup,
  ScopeInvocation,
  ScopeQueueFamily,
  ScopeShaderCallKHR,
  ScopeQueueFamilyKHR = ScopeQueueFamily,
  ScopeMax = 0x7fffffff,
};

enum StorageClass { StorageClassWorkgroup = 4 };

enum MemoryAccessMask {
  MemoryAccessMaskNone,
  MemoryAccessVolatileMask = 1 << 0,
  MemoryAccessAlignedMask = 1 << 1,
  MemoryAccessNontemporalMask = 1 << 2,
  MemoryAccessMakePointerAvailableMask = 1 << 3,
  MemoryAccessMakePointerVisibleMask = 1 << 4,
  MemoryAccessNonPrivatePointerMask = 1 << 5,
  MemoryAccessAliasScopeINTELMaskMask = 1 << 16,
  MemoryAccessNoAliasINTELMaskMask = 1 << 17,
  MemoryAccessMakePointerAvailableKHRMask = MemoryAccessMakePointerAvailableMask,
  MemoryAccessMakePointerVisibleKHRMask = MemoryAccessMakePointerVisibleMask,
  MemoryAccessNonPrivatePointerKHRMask = MemoryAccessNonPrivatePointerMask,
};

enum CooperativeMatrixUse {
  CooperativeMatrixUseMatrixAKHR,
  CooperativeMatrixUseMatrixBKHR,
  CooperativeMatrixUseMatrixAccumulatorKHR,
  CooperativeMatrixUseMax = 0x7fffffff,
};

enum CooperativeMatrixLayout {
  CooperativeMatrixLayoutRowMajorKHR,
  CooperativeMatrixLayoutColumnMajorKHR,
  CooperativeMatrixLayoutRowBlockedInterleavedARM = 4202,
  CooperativeMatrixLayoutColumnBlockedInterleavedARM,
  CooperativeMatrixLayoutMax = 0x7fffffff,
};

enum CooperativeMatrixOperandsMask {
  CooperativeMatrixOperandsMaskNone,
  CooperativeMatrixOperandsMatrixASignedComponentsKHRMask = 1 << 0,
  CooperativeMatrixOperandsMatrixBSignedComponentsKHRMask = 1 << 1,
  CooperativeMatrixOperandsMatrixCSignedComponentsKHRMask = 1 << 2,
  CooperativeMatrixOperandsMatrixResultSignedComponentsKHRMask = 1 << 3,
  CooperativeMatrixOperandsSaturatingAccumulationKHRMask = 1 << 4,
};

namespace detail {

template <uint Class, typename T>
using Pointer = SpirvOpaqueType</* OpTypePointer */ 32, Literal<integral_constant<uint, Class> >, T>;

} // namespace detail

template <typename T> using WorkgroupSpirvPointer = const detail::Pointer<StorageClassWorkgroup, T>;

// The argument must lie in a `groupshared` variable.
template <typename T>
[[vk::ext_instruction(/* OpCopyObject */ 83)]]
WorkgroupSpirvPointer<T> GetGroupSharedAddress([[vk::ext_reference]] T variable);

} // namespace vk
