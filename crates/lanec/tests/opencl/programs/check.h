// Word N of `outcomes` gets bit 0 if the check on line N held for some work-item, and bit 1 if it failed for one.
#define CHECK(...) atomic_or(&outcomes[__LINE__], (__VA_ARGS__) ? 1 : 2)
#define SAME(a, b) all((a) == (b))
#define IS(type, ...) _Generic((__VA_ARGS__), type: 1, default: 0)

// `H(x)` is `x`, of its own type, but the compiler cannot know it: word 0 is never written.
#ifdef HIDDEN
#define H(...) ((__typeof__(__VA_ARGS__))(outcomes[0] ? (__typeof__(__VA_ARGS__))0 : (__VA_ARGS__)))
#else
#define H(...) (__VA_ARGS__)
#endif
