#define LAYOUT(type, size, alignment) (sizeof(type) == (size) && _Alignof(type) == (alignment))

HOLDS(LAYOUT(char, 1, 1) && LAYOUT(short, 2, 2) && LAYOUT(int, 4, 4) && LAYOUT(long, 8, 8));
HOLDS(LAYOUT(char3, 4, 4) && LAYOUT(float3, 16, 16) && LAYOUT(long16, 128, 128));
HOLDS(sizeof(size_t) == sizeof(global int *) && sizeof(ptrdiff_t) == sizeof(intptr_t));
HOLDS(vec_step(float3) == 4 && vec_step(int) == 1 && vec_step(uchar16) == 16);

struct Padded { char tag; double value; short last; };
HOLDS(LAYOUT(struct Padded, 24, 8));

struct WithVector { char tag; float3 position; float weight; };
HOLDS(LAYOUT(struct WithVector, 48, 16));

struct __attribute__((packed)) Packed { char tag; int value; short last; };
HOLDS(LAYOUT(struct Packed, 7, 1));

struct OnePacked { char tag; int value __attribute__((packed)); short last; };
HOLDS(LAYOUT(struct OnePacked, 8, 2));

struct Aligned { char tag; int value __attribute__((aligned(32))); };
HOLDS(LAYOUT(struct Aligned, 64, 32));

struct Alignas { char tag; _Alignas(8) char value; };
HOLDS(LAYOUT(struct Alignas, 16, 8));

#pragma pack(push, 2)
struct ByTwo { char tag; long value; };
#pragma pack(pop)
struct AfterPop { char tag; long value; };
HOLDS(LAYOUT(struct ByTwo, 10, 2) && LAYOUT(struct AfterPop, 16, 8));

union Either { char bytes[5]; int word; };
HOLDS(LAYOUT(union Either, 8, 4));

struct Anonymous { char tag; union { short narrow; long wide; }; struct { char a, b; }; };
HOLDS(LAYOUT(struct Anonymous, 24, 8));

struct Nested { struct Packed rows[3]; int count; };
HOLDS(LAYOUT(struct Nested, 28, 4));

constant int counted[] = {1, [6] = 2, 3};
constant int rows[][3] = {1, 2, 3, 4};
constant char word[] = "a\n" "b";
HOLDS(sizeof counted == 32 && sizeof rows == 24 && sizeof word == 4);
