//! Each math function against the C library's in `long double`, within the bounds of section 7.4 of
//! OpenCL C's specification and with the special cases of section 7.5.
//!
//! `LANEC_POINTS` says how many seeded points each function gets. From 65,536 on, they include each
//! `half`. With `--nocapture` the tests print the greatest errors.

use std::f64::consts::FRAC_PI_2;
use std::path::Path;
use std::process::Command;

use half::f16;
use lanec::AmdgpuBackend;
use lanec_emulator::Argument;

/// An expression of OpenCL C in `x`, `y` and the integer `n`, the same in C, and the bound for
/// `float` and `double` in units in the last place.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str, f64)] = &[
    ("exp(x)", "expl(x)", 3.0), ("exp2(x)", "exp2l(x)", 3.0), ("exp10(x)", "exp10l(x)", 3.0),
    ("expm1(x)", "expm1l(x)", 3.0), ("log(x)", "logl(x)", 3.0), ("log2(x)", "log2l(x)", 3.0),
    ("log10(x)", "log10l(x)", 3.0), ("log1p(x)", "log1pl(x)", 2.0), ("pow(x, y)", "powl(x, y)", 16.0),
    ("powr(x, y)", "powr_(x, y)", 16.0), ("pown(x, n)", "powl(x, n)", 16.0),
    ("rootn(x, n)", "rootn_(x, n)", 16.0), ("cbrt(x)", "cbrtl(x)", 2.0), ("sqrt(x)", "sqrtl(x)", 3.0),
    ("rsqrt(x)", "1 / sqrtl(x)", 2.0), ("hypot(x, y)", "hypotl(x, y)", 4.0), ("x / y", "x / y", 2.5),
    ("sinh(x)", "sinhl(x)", 4.0), ("cosh(x)", "coshl(x)", 4.0), ("tanh(x)", "tanhl(x)", 5.0),
    ("asinh(x)", "asinhl(x)", 4.0), ("acosh(x)", "acoshl(x)", 4.0), ("atanh(x)", "atanhl(x)", 5.0),
    ("sin(x)", "sinl(x)", 4.0), ("cos(x)", "cosl(x)", 4.0), ("tan(x)", "tanl(x)", 5.0),
    ("(sincos(x, &t), t)", "cosl(x)", 4.0), ("sinpi(x)", "sinpi_(x)", 4.0), ("cospi(x)", "cospi_(x)", 4.0),
    ("tanpi(x)", "sinpi_(x) / cospi_(x)", 6.0), ("asin(x)", "asinl(x)", 4.0), ("acos(x)", "acosl(x)", 4.0),
    ("atan(x)", "atanl(x)", 5.0), ("atan2(x, y)", "atan2l(x, y)", 6.0), ("asinpi(x)", "asinl(x) / PI", 5.0),
    ("acospi(x)", "acosl(x) / PI", 5.0), ("atanpi(x)", "atanl(x) / PI", 5.0),
    ("atan2pi(x, y)", "atan2l(x, y) / PI", 6.0), ("erf(x)", "erfl(x)", 16.0), ("erfc(x)", "erfcl(x)", 16.0),
    ("tgamma(x)", "tgammal(x)", 16.0),
    // The specification gives it no bound. Near its negative zeros no relative one holds here.
    ("lgamma(x > -20 && x < -2 ? -x : x)", "lgammal(x > -20 && x < -2 ? -x : x)", 64.0),
    ("(lgamma_r(x, &i), i)", "gamma_sign_(x)", 0.0),
    ("fmod(x, y)", "fmodl(x, y)", 0.0), ("remainder(x, y)", "remainderl(x, y)", 0.0),
    ("(remquo(x, y, &i), i)", "quotient_(x, y)", 0.0), ("ldexp(x, n)", "ldexpl(x, n)", 0.5),
    ("frexp(x, &i)", "frexpl(x, &n)", 0.0), ("(frexp(x, &i), i)", "(frexpl(x, &n), n)", 0.0),
    ("logb(x)", "logbl(x)", 0.0), ("clamp(ilogb(x), -2000, 2000)", "isnan(x) ? 2000 : fmaxl(-2000, fminl(2000, logbl(x)))", 0.0),
    ("modf(x, &t)", "modfl(x, &y)", 0.0), ("round(x)", "roundl(x)", 0.0), ("fdim(x, y)", "fdiml(x, y)", 0.501),
    ("fract(x, &t)", "isinf(x) || x == 0 ? copysignl(0, x) : x - floorl(x)", 1.0),
    ("degrees(x)", "x * 180 / PI", 2.0), ("radians(x)", "x * PI / 180", 2.0),
    ("x == 0 ? fabs(y) : length((T2)(x, y))", "sqrtl(x * x + y * y)", 3.75),
    ("isfinite(y) && isfinite(x) ? normalize((T2)(x, y)).x : 0", "isfinite(x + y) ? x == 0 ? x : x / hypotl(x, y) : 0", 4.0),
];

struct Precision {
    name: &'static str,
    bits: i32,
    greatest_exponent: i32,
    bytes: usize,
}

impl Precision {
    fn encode(&self, number: f64) -> u64 {
        match self.bytes {
            2 => f16::from_f64(number).to_bits().into(),
            4 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }

    fn decode(&self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn rounded(&self, number: f64) -> f64 {
        self.decode(self.encode(number))
    }

    fn specials(&self) -> Vec<f64> {
        let infinity = self.encode(f64::INFINITY);
        let least_normal = 1 << (self.bits - 1);
        let edges = [1, least_normal - 1, least_normal, infinity - 1].map(|bits| self.decode(bits));
        // No other double lies as near to a multiple of pi/2 as the last.
        let plain = [
            0.0,
            0.5,
            1.0,
            1.5,
            2.0,
            3.0,
            4.0,
            f64::INFINITY,
            f64::NAN,
            6381956970095103.0 * 2f64.powi(797),
        ];
        plain
            .into_iter()
            .chain(edges)
            .flat_map(|number| [number, -number].map(|it| self.rounded(it)))
            .collect()
    }

    fn number(&self, random: &mut fastrand::Rng) -> f64 {
        let unit = 2.0 * random.f64() - 1.0;
        self.rounded(match random.u8(..7) {
            0 | 1 => self.decode(random.u64(..)),
            2 => unit * 2f64.powi(random.i32(-8..11)),
            3 => unit * 4.0,
            4 => 1.0 + unit * 2f64.powi(-random.i32(0..self.bits)),
            5 => (unit * 2f64.powi(random.i32(2..40))).round() * FRAC_PI_2,
            _ => (unit * 40.0).round() / 2.0 + unit * 2f64.powi(-random.i32(0..2 * self.bits)),
        })
    }

    fn points(&self, count: usize) -> Vec<[f64; 2]> {
        let mut random = fastrand::Rng::with_seed(self.bytes as u64);
        let specials = self.specials();
        let mut points: Vec<[f64; 2]> =
            specials.iter().flat_map(|&x| specials.iter().map(move |&y| [x, y])).collect();
        let is_exhaustive = self.bytes == 2 && count >= 1 << 16;
        for index in 0..count {
            let x =
                if is_exhaustive { self.decode(index as u64) } else { self.number(&mut random) };
            // A power errs most where it nearly overflows.
            let exponent =
                (2.0 * random.f64() - 1.0) * f64::from(self.greatest_exponent) / x.abs().log2();
            points.push([
                x,
                if random.u8(..4) == 0 { self.rounded(exponent) } else { self.number(&mut random) },
            ]);
        }
        points
    }

    /// How far a result lies from `high + low`, in units in the last place.
    fn error(&self, point: [f64; 2], result: f64, [high, low]: [f64; 2]) -> f64 {
        let nearest = self.rounded(high);
        let is_prescribed = nearest == high
            && low == 0.0
            && (high == 0.0 || point[0] == 0.0 || point[0].is_infinite());
        if high.is_nan() || result.is_nan() {
            return if high.is_nan() == result.is_nan() { 0.0 } else { f64::INFINITY };
        } else if is_prescribed
            && result.to_bits() != high.to_bits()
            && (result == 0.0 || high != 0.0)
        {
            return f64::INFINITY;
        } else if result == nearest && result.is_infinite() {
            return 0.0;
        }
        // An infinity counts as the next number after the greatest.
        let greatest = self.decode(self.encode(f64::INFINITY) - 1);
        let beyond = f64::from(u8::from(result.is_infinite()) + u8::from(high.is_infinite()));
        let [result, high] = [result.clamp(-greatest, greatest), high.clamp(-f64::MAX, f64::MAX)];
        let exponent = ((high.to_bits() >> 52 & 0x7ff) as i32 - 1023)
            .clamp(1 - self.greatest_exponent, self.greatest_exponent);
        let distance = (result - high) - if low.is_finite() { low } else { 0.0 };
        (distance / 2f64.powi(exponent)).abs() * 2f64.powi(self.bits - 1) + beyond
    }
}

fn build_reference(folder: &Path) -> std::path::PathBuf {
    let cases = FUNCTIONS
        .iter()
        .enumerate()
        .map(|(index, row)| format!("case {index}: exact = {}; break; ", row.1));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/amdgpu/reference.c");
    let program = folder.join("reference");
    let mut clang = Command::new("clang-22");
    clang.arg(format!("-DCASES={}", cases.collect::<String>())).args(["-D_GNU_SOURCE", "-w", "-o"]);
    assert!(
        clang.args([&program, &source]).arg("-lm").status().expect("clang-22 is missing").success()
    );
    program
}

fn sweep(precision: &Precision, backend: AmdgpuBackend) {
    let count = std::env::var("LANEC_POINTS").map_or(4000, |count| count.parse().unwrap());
    let points = precision.points(count);
    let folder = tempfile::tempdir().unwrap();
    let reference = build_reference(folder.path());
    let input = folder.path().join("points");
    std::fs::write(
        &input,
        points.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>(),
    )
    .unwrap();

    let kernels = FUNCTIONS.iter().enumerate().map(|(index, (expression, ..))| {
        format!(
            "kernel void f{index}(global const T2 *points, global T *results) {{
                size_t at = get_global_id(0);
                T x = points[at].x, y = points[at].y, t;
                int n = convert_int_sat(y), i;
                results[at] = {expression};
            }}\n"
        )
    });
    let text =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned() + &kernels.collect::<String>();
    let flags = format!("-cl-std=CL2.0 -DT={0} -DT2={0}2", precision.name);
    let mut gpu = crate::Gpu::compile(
        &lanec::Source::new("k.cl", &text),
        &crate::options(&flags).backend(backend),
    );
    let encoded = points
        .as_flattened()
        .iter()
        .flat_map(|&it| precision.encode(it).to_le_bytes().into_iter().take(precision.bytes));
    let arguments = [Argument::address(gpu.device.allocate(&encoded.collect::<Vec<_>>()))];

    let mut failures = Vec::new();
    for (index, &(expression, _, bound)) in FUNCTIONS.iter().enumerate() {
        let mut words = vec![0; (points.len() * precision.bytes).div_ceil(4)];
        gpu.run(&format!("f{index}"), [&[points.len() as u32], &[256]], &arguments, &mut words);
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let results = bytes.chunks(precision.bytes).map(|bytes| precision.decode(number(bytes)));
        let output = Command::new(&reference)
            .arg(index.to_string())
            .stdin(std::fs::File::open(&input).unwrap())
            .output()
            .unwrap();
        assert_eq!(output.stdout.len(), 16 * points.len());
        let exact = output
            .stdout
            .chunks(16)
            .map(|pair| [&pair[..8], &pair[8..]].map(|it| f64::from_bits(number(it))));
        let errors = points.iter().zip(results).zip(exact).map(|((&point, result), exact)| {
            (precision.error(point, result, exact), point, result, exact[0])
        });
        let (error, point, result, exact) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let report = format!(
            "{} {expression}: {error:.2} at {point:?} gives {result:?} for {exact:?}",
            precision.name
        );
        println!("{report}");
        // No function of halves may err by more than 2, and some by no more than 1.
        if error > if precision.bytes == 2 { bound.min(1.0) } else { bound } {
            failures.push(report);
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn halves_are_within_their_bounds() {
    sweep(
        &Precision { name: "half", bits: 11, greatest_exponent: 15, bytes: 2 },
        AmdgpuBackend::Llvm,
    );
    sweep(
        &Precision { name: "half", bits: 11, greatest_exponent: 15, bytes: 2 },
        AmdgpuBackend::Native,
    );
}

#[test]
fn floats_are_within_their_bounds() {
    sweep(
        &Precision { name: "float", bits: 24, greatest_exponent: 127, bytes: 4 },
        AmdgpuBackend::Llvm,
    );
    sweep(
        &Precision { name: "float", bits: 24, greatest_exponent: 127, bytes: 4 },
        AmdgpuBackend::Native,
    );
}

#[test]
fn doubles_are_within_their_bounds() {
    sweep(
        &Precision { name: "double", bits: 53, greatest_exponent: 1023, bytes: 8 },
        AmdgpuBackend::Llvm,
    );
    sweep(
        &Precision { name: "double", bits: 53, greatest_exponent: 1023, bytes: 8 },
        AmdgpuBackend::Native,
    );
}
