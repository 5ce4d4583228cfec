#include "check.hlsli"
enum Colour { Red, Green = 5, Blue };
enum Slope { Down = -1, Up = 1 };
enum class Size : uint { Small = 1, Large = Small << 3 };
struct Packed { uint low : 4; int signed_bits : 4; Colour colour : 4; uint : 4; uint wide : 20; };
float side_of(struct Shape shape);
struct Shape {
    float side;
    float area() { return side * scale(); }
    float scale() { return side; }
    void grow(float by);
    static int corners() { return 4; }
};
void Shape::grow(float by) { this.side += by; }
float side_of(Shape shape) { return shape.side; }
struct Cube : Shape {
    float area() { return 6 * Shape::area(); }
    Cube operator+(Cube other) { Cube sum = {side + other.side}; return sum; }
    bool operator<(float limit) { return side < limit; }
    float operator[](int power) { return power == 2 ? side * side : side; }
    float operator()(float a, float b) { return side * a + b; }
};
struct Holder { struct Nested { int value; } nested; Cube cubes[2]; };
RWStructuredBuffer<Packed> packed : register(u4);
RWStructuredBuffer<Shape> shapes : register(u5);

[numthreads(1, 1, 1)]
void main() {
    CHECK(Blue == 6 && Colour::Green + 1 == Blue && (uint)Size::Large == 8 && (Size)V(1) == Size::Small);
    Packed bits = {V(0x1f), -3, Green, 0x12345};
    CHECK(bits.low == 15 && bits.signed_bits == -3 && bits.colour == Green);
    CHECK(sizeof(Packed) == 8);
    struct Signs { Colour colour : 3; Slope slope : 2; };
    const Signs signs = {(Colour)V(Blue), (Slope)V(Down)};
    CHECK(signs.colour == Blue && signs.slope == Down);
    bits.low++;
    CHECK(bits.low == 0 && bits.signed_bits == -3);
    CHECK((bits.low = V(18)) == 2);
    packed[0] = bits;
    packed[0].signed_bits += 4;
    CHECK(packed[0].signed_bits == 1 && packed[0].wide == 0x12345 && packed[0].low == 2);

    Cube cube = {V(2.0f)};
    cube.grow(1);
    CHECK(cube.area() == 54 && cube.Shape::area() == 9 && Cube::corners() == 4);
    CHECK((cube + cube)[2] == 36 && cube < 4 && cube(2, 1) == 7);
    Holder holder = (Holder)1;
    for (int i = 0; i < V(3); ++i) holder.cubes[i % 2].grow(i);
    Holder::Nested nested = holder.nested;
    CHECK(holder.cubes[0].side == 3 && holder.cubes[1].side == 2 && nested.value == 1);
    shapes[1].grow(V(5.0f));
    CHECK(shapes[1].area() == 25 && side_of(shapes[1]) == 5);
    CHECK(select(V(false), cube, holder.cubes[1]).side == 2);

    struct Packed { uint low : 8; uint middle : 8; uint high : 16; };
    struct Outer { Packed packed; uint rest; };
    const Packed unpacked = (Packed)V(0xfffe0607u);
    CHECK(int3(unpacked.low, unpacked.middle, unpacked.high) == int3(7, 6, 0xfffe));
    const Outer filled = (Outer)V(0x201u);
    CHECK((uint)unpacked == 0xfffe0607u && filled.packed.middle == 2 && filled.rest == 0x201);
}
