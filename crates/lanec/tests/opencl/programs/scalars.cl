#include "check.h"

enum Color { RED, GREEN = 5, BLUE };
enum Signed { MINUS = -1 };

kernel void test(global uint *outcomes) {
    CHECK(IS(int, 2147483647) && IS(long, 2147483648) && IS(uint, 0x80000000) && IS(ulong, 1ul) && IS(int, 'a'));
    CHECK(IS(double, 1.0) && IS(float, 1.0f) && IS(int, (char)1 + (uchar)1) && IS(ulong, 1 + 1ul) && IS(long, 1u + 1l));
    CHECK(H(-7) / H(2) == -3 && H(-7) % H(2) == -1 && H(-7) / H(2u) == 2147483644);
    CHECK(H(-1) < H(1) && !(H(-1) < H(1u)) && H(-1l) < H(1u));
    CHECK(H(1) << H(33) == 2 && H(-8) >> H(1) == -4 && H(0x80000000) >> H(31) == 1 && H(1l) << H(33) == 0x200000000);
    CHECK(H((uchar)200) + H((uchar)100) == 300 && (char)H(200) == -56 && ~H((uchar)0) == -1 && -H((ushort)1) == -1);
    CHECK((int)H(-2.75f) == -2 && (uint)H(3e9f) == 3000000000u && (float)H(16777217) == 16777216.0f);
    CHECK((float)H(0xffffffffu) == 4294967296.0f && (bool)H(0.25f) && (bool)H(256) && (float)(bool)H(7) == 1.0f);
    CHECK(H(NAN) != H(NAN) && !(H(NAN) >= H(1.0f)) && !!H(NAN) && H(-0.0f) == H(0.0f) && signbit(-H(0.0f)));
    CHECK(H(FLT_MAX) < INFINITY && H(M_PI_F) == 3.14159274f && H(INT_MIN) < 0 && H(CHAR_MIN) == -128);
    CHECK(GREEN == 5 && BLUE == 6 && (enum Color)H(-1) > 0 && (enum Signed)H(-1) < 0);

    uchar byte = H(250);
    byte += 10;
    CHECK(byte == 4 && byte-- == 4 && --byte == 2);
    int whole = H(7);
    whole *= 1.5f;
    CHECK(whole == 10 && (whole >>= 1, whole %= 3) == 2);
    bool truth = H(0);
    truth++;
    truth++;
    CHECK(truth == 1);

    int calls = 0;
    CHECK(!(H(0) && ++calls) && (H(1) || ++calls) && (H(1) ? calls : calls++) == 0 && calls == 0);
    CHECK(sizeof(calls++) == 4 && calls == 0 && sizeof("four") == 5 && sizeof(bool) == 1);
    CHECK(({ int twice = 2 * H(4); twice + 1; }) == 9);

    int row[4] = {1, 2, 3, 4}, *middle = row + H(2), *none = 0;
    CHECK(middle[-1] == 2 && 1[middle] == 4 && middle - row == 2 && row - middle == -2 && *(middle - H(2u)) == 1);
    CHECK(middle > row && middle != NULL && !none && (H(1) ? middle : none) == &row[2] && *(int *)(size_t)middle == 3);
    *middle++ += 10;
    CHECK(row[2] == 13 && *middle == 4 && ((uchar *)row)[H(4)] == 2);
}
