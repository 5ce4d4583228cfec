HOLDS(-7 / 2 == -3 && -7 % 2 == -1 && 7 % -2 == 1);
HOLDS(-8 >> 1 == -4 && 0x80000000 >> 31 == 1 && 1l << 40 == 0x10000000000);
// OpenCL takes a shift's count modulo the width.
HOLDS(1 << 33 == 2 && 1l << 65 == 2);
HOLDS(!(-1 < 0u) && -1l < 0u && (uchar)-1 == 255 && (char)200 == -56);
HOLDS(0u - 1 == UINT_MAX && 0ul - 1 == ULONG_MAX && INT_MIN == -INT_MAX - 1);
HOLDS((int)2.9f == 2 && (int)0x1.8p1 == 3 && (bool)0.5 == 1);
HOLDS('\n' == 10 && '\x41' == 'A' && '\101' == 'A' && '\377' == -1 && 010 == 8);
// An operand that is not evaluated may divide by zero.
HOLDS((1 || 1 / 0) && !(0 && 1 / 0) && (1 ? 2 : 1 / 0) == 2);
HOLDS(1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3 && 1 << 2 + 1 == 8 && 8 - 4 - 2 == 2);

enum Step { FIRST = -2, SECOND, JUMP = SECOND + 10, AFTER };
HOLDS(SECOND == -1 && AFTER == 10 && sizeof(enum Step) == 4);

HOLDS(CHAR_BIT == 8 && CHAR_MIN == -128 && SHRT_MAX == 32767 && LONG_MAX == 0x7fffffffffffffff);
HOLDS(FLT_MANT_DIG == 24 && FLT_MAX_EXP == 128 && DBL_MANT_DIG == 53 && DBL_MIN_EXP == -1021);
HOLDS(CL_VERSION_1_2 == 120 && __OPENCL_C_VERSION__ >= CL_VERSION_1_2 && __ENDIAN_LITTLE__ == 1);
HOLDS(CLK_LOCAL_MEM_FENCE == 1 && CLK_GLOBAL_MEM_FENCE == 2 && CLK_FILTER_LINEAR == 0x20);
