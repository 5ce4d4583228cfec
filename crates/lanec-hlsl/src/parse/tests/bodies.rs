//! Expressions and statements.

use super::check_body;

#[test]
fn operators_bind_as_in_c() {
    check_body(
        "",
        "a || b && c | d ^ e & f == g < h << i + j * k;",
        "(a Or (b And (c | (d ^ (e & (f == (g < (h << (i + (j * k))))))))))",
    );
    check_body(
        "",
        "a - b - c, a = b += c ? d, e : f = g;",
        "(((a - b) - c), (a = (b += (c ? (d, e) : (f = g)))))",
    );
    check_body("", "-a.b[1]++ * !--c(d, e);", "((-(a.b[1] Increment)) * (!(Decrement c(d, e))))");
    check_body(
        "",
        "*&p->x; sizeof a + sizeof(int) + sizeof(a);",
        "(*(&(*p).x)); (((sizeof a) + (sizeof %Int)) + (sizeof a))",
    );
}

#[test]
fn literals() {
    check_body(
        "",
        r#"f(1.xxx, 0.5f.rr.x, 1.#INF, 'a', "a" "b\n", true);"#,
        r#"f(1.xxx, 0.5.rr.x, inf, char 97, "ab\n", Bool(true))"#,
    );
}

#[test]
fn parentheses_cast_only_around_a_type() {
    check_body(
        "struct S {};",
        "(S)-x; (s)-x; (S[2][3])x; (const S)(x);",
        "((-x) as %S); (s - x); (x as %[2][3]S); (x as %CONST S)",
    );
    check_body(
        "",
        "(float3(1, 2, 3)).x; (unsigned)x; (unsigned(x));",
        "%Float:3(1, 2, 3).x; (x as %Uint); %Uint(x)",
    );
    check_body(
        "",
        "static_cast<vector<int, 2>>(x); (Unknown)x;",
        "(x as %vector<%Int, 2>); (x as %Unknown)",
    );
}

#[test]
fn a_variable_hides_a_type_within_its_scope() {
    check_body("struct S {};", "{ int S; (S)-1; } (S)-1;", "{let Int S; (S - 1)}; ((-1) as %S)");
    check_body(
        "",
        "for (int vector;;) vector < 1; vector<int, 1> v;",
        "for(let Int vector||) (vector < 1); let vector<%Int, 1> v",
    );
    check_body(
        "namespace n { typedef int T; }",
        "(T)-1; int n; (n::T)-1; using namespace n; (T)-1;",
        "(T - 1); let Int n; ((-1) as %n::T); let using namespace n; ((-1) as %T)",
    );
}

#[test]
fn an_angle_opens_arguments_only_after_a_template() {
    let globals = "template<int N> int f(); int f(int); struct S { template<int N> int get(); };";
    check_body(globals, "f<1>(2); g<1>(2); f<(1 > 2)>();", "f<1>(2); ((g < 1) > 2); f<(1 > 2)>()");
    check_body(
        globals,
        "s.get<1>(); s.get < 1; s.x < float(1); s.template h<2>();",
        "s.get<1>(); (s.get < 1); (s.x < %Float(1)); s.h<2>()",
    );
    check_body(
        globals,
        "b.Load<S>(0); vk::RawBufferLoad<uint2>(0); s.S::x;",
        "b.Load<%S>(0); vk::RawBufferLoad<%Uint:2>(0); s.S::x",
    );
    check_body(
        "",
        "RWBuffer<vector<unorm float, 4>>a; vector<int, 2>b= c;",
        "let RWBuffer<%vector<%UNORM Float, 4>> a; let vector<%Int, 2> b = c",
    );
}

#[test]
fn contextual_modifiers_are_also_names() {
    check_body(
        "",
        "float sample, line = point; sample * linear; precise float3 center; (sample) - 1;",
        "let Float sample; Float line = point; (sample * linear); let PRECISE Float:3 center; (sample - 1)",
    );
    check_body("struct payload {};", "payload p;", "let payload p");
}

#[test]
fn statements() {
    check_body(
        "",
        "if (a) if (b) c; else if (d) e; else f;",
        "(if a (if b c else (if d e else f)))",
    );
    check_body(
        "",
        "[unroll(2)] for (int i = 0, j; i; i++) continue; do ; while (a);",
        "[:unroll(2)] for(let Int i = 0; Int j|i|(i Increment)) Continue; do Empty while a",
    );
    check_body(
        "",
        "switch (a) { case E::A: default: break; } switch (a) case 1: return;",
        "switch a {case E::A; Default; Break}; switch a {case 1; return}",
    );
    check_body(
        "",
        "while (int n = f()) discard; end: goto end;",
        "while (let Int n = f()) Discard; label end; goto end",
    );
    check_body(
        "",
        "float a[] = {1, {2, 3,}, {}}; float2(1, 2).x;",
        "let []Float a = {1, {2, 3}, {}}; %Float:2(1, 2).x",
    );
    check_body("", "a = 1 +\n#pragma anything at all\n2;", "(a = (1 + 2))");
}
