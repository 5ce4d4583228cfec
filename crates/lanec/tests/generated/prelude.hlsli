#ifdef PEER
#define PEER_ONLY(code) code
#define EITHER(argument, copy) copy
#define CALLED
#else
#define PEER_ONLY(code)
#define EITHER(argument, copy) argument
#define CALLED [noinline]
#endif
#if defined(__spirv__) || __SHADER_TARGET_MINOR >= 9
#define LONG(name, length) vector<uint, length> name
#define EACH(length, ...) __VA_ARGS__
#define AT(name) name
#else
#define LONG(name, length) uint name[length]
#define EACH(length, ...) for (uint each = 0; each < length; each++) __VA_ARGS__
#define AT(name) name[each]
#endif
RWStructuredBuffer<uint> results : register(u0);
