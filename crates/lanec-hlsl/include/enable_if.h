// `hlsl::enable_if`, which takes a template out of overloading unless a condition holds.
#pragma once

#if __HLSL_VERSION >= 2021
namespace hlsl {

template <bool Condition, typename T> struct enable_if;

template <typename T> struct enable_if<true, T> {
  typedef T type;
};

} // namespace hlsl
#endif
