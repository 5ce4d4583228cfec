//! Declarations of every kind.

use super::{check, check_body};

#[test]
fn numeric_types_are_decoded() {
    check(
        "min16uint2x3 a; uint64_t4 b; dword c; unsigned int2 d; int8_t4_packed e; float5 f;",
        "Min16Uint:2x3 a; Uint64:4 b; Uint c; Uint:2 d; Int8x4Packed e; float5 f",
    );
}

#[test]
fn resources_and_their_annotations() {
    check(
        "[[vk::binding(1, 2)]] Texture2D t[] : register(T3[2], space1), u : register(space4) : register(ps, s0);",
        "[vk:binding(1, 2)] []Texture2D t @t5/1; [vk:binding(1, 2)] Texture2D u @/4 @s0 for ps",
    );
    check(
        "cbuffer C : register(b0) { float a : packoffset(c2.y); } tbuffer T { int b; };",
        "cbuffer C @b0 {Float a @2.1}; tbuffer T {Int b}",
    );
    check(
        "struct [raypayload] P { int a : read(caller, miss) : write(); };",
        "[:raypayload()] Struct P {Int a @read(caller, miss) @write()}",
    );
}

#[test]
fn functions() {
    check(
        "[numthreads(1, 2, 3)] void m(out vertices V vertices[3], in payload P payload, inout int = 1) : SV_Target;",
        "[:numthreads(1, 2, 3)] fn m([3]OUT VERTICES V vertices; IN PAYLOAD P payload; IN OUT Int  = 1) Void @SV_Target",
    );
    check("export float f(void)[2] { return 1; }", "fn f() [2]EXPORT Float {return 1}");
}

#[test]
fn records() {
    check(
        "interface I; class C : public B, I { private: uint a : 3, : 2; static const int n = 1; } c;",
        "Interface I; Class C : B : I {Uint a bits 3; Uint  bits 2; CONST STATIC Int n = 1}; defined(C) c",
    );
    check(
        "struct S { struct { int a; }; }; struct S s; typedef struct {} T, U[2];",
        "Struct S {Struct  {Int a}; defined() }; S s; Struct  {}; alias T = defined(); alias U = [2]defined()",
    );
    check(
        "enum class E : uint16_t { A, B = 2, }; enum { C };",
        "enum class E : Uint16 {A, B = 2}; enum  {C}",
    );
}

#[test]
fn operators() {
    check(
        "struct S { S operator<(S s); int operator()(); int operator[](int) const; operator bool(); }; S::operator bool() {}",
        "Struct S {fn operator<(S s) S; fn operator()() Int; fn operator[](Int ) const Int; fn operator() Bool}; fn S::operator() Bool {}",
    );
}

#[test]
fn a_method_sees_all_members() {
    check(
        "struct S { void f() { (T)-1; g<1>(); } typedef int T; template<int N> void g(); };",
        "Struct S {fn f() Void {((-1) as %T); g<1>()}; alias T = Int; template<Int N> fn g() Void}",
    );
    check(
        "struct B { typedef int T; }; struct S : B {}; void S::f() { (T)-1; }",
        "Struct B {alias T = Int}; Struct S : B {}; fn S::f() Void {((-1) as %T)}",
    );
}

#[test]
fn namespaces() {
    check(
        "namespace a::b { struct S; } namespace c = a::b; using c::S; using V = ::c::S[2];",
        "namespace a {namespace b {Struct S}}; namespace c = a::b; using c::S; alias V = [2]::c::S",
    );
    check_body(
        "namespace a { using namespace a; struct S; } namespace a { typedef S T; } using a::T;",
        "(T)-1; (a::x)-1;",
        "((-1) as %T); (a::x - 1)",
    );
}

#[test]
fn templates() {
    check(
        "template<typename T = int, T N = 1 + 2> struct A; template<class T> struct A<T, 0> {}; template<> void f<A<>>();",
        "template<T = %Int, T N = (1 + 2)> Struct A; template<T> Struct A<%T, 0> {}; template<> fn f<%A<>>() Void",
    );
    check(
        "template<typename T> using V = vector<typename T::x, T::n>; V<int> v;",
        "template<T> alias V = vector<%T::x, T::n>; V<%Int> v",
    );
    check(
        "template<class T> struct A {}; template<class T> template<int N> T A<T>::f() { return T(N) + T::template g<N>(); }",
        "template<T> Struct A {}; template<T> template<Int N> fn A<%T>::f() T {return (%T(N) + T::g<N>())}",
    );
    check_body(
        "template<class T> struct A { typedef T type; };",
        "A<A<int>>::type x; A<int>::n < 2;",
        "let A<%A<%Int>>::type x; (A<%Int>::n < 2)",
    );
    check("_Static_assert(1, \"m\"); static_assert(2);", "assert 1 \"m\"; assert 2 \"\"");
}

#[test]
fn pack_matrix_holds_from_where_it_stands() {
    let source = "float2x2 a; struct S { void f() { float2x2 b;\n#pragma pack_matrix(row_major)\nfloat2x2 c; }\n\
                  #pragma pack_matrix(column_major)\nfloat2x2 d; };";
    check(
        source,
        "Float:2x2 a; Struct S {fn f() Void {let Float:2x2 b; let Float:2x2:RowMajor c}; Float:2x2:ColumnMajor d}",
    );
}

#[test]
fn effect_syntax_is_dropped() {
    check(
        "float a <string s = \"x\";> = 1; sampler b = sampler_state { Texture = <t>; }; SamplerState c { Filter = X; }; technique11 T { pass P {} }",
        "Float a = 1; sampler b; SamplerState c",
    );
}
