// Runs of a vector's components, since a long vector has no swizzles.
#pragma once
#include <enable_if.h>

#if __HLSL_VERSION >= 2021
namespace hlsl {

// Gives `Count` components, from the one at `First` on.
template <int First, int Count, typename T, int Length>
typename enable_if<(First >= 0 && Count <= Length - First), vector<T, Count> >::type
slice(vector<T, Length> whole) {
  vector<T, Count> part = whole[First];
  [unroll] for (int index = 1; index < Count; ++index)
    part[index] = whole[First + index];
  return part;
}

// Gives the first `Count` components.
template <int Count, typename T, int Length>
typename enable_if<(Count <= Length), vector<T, Count> >::type slice(vector<T, Length> whole) {
  return (vector<T, Count>)whole;
}

} // namespace hlsl
#endif
