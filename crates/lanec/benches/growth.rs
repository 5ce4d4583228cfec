//! How time and memory grow when one thing in a source is there ten times as often.

#[path = "versus/process.rs"]
#[expect(dead_code, reason = "the size of the output is not wanted here")]
mod process;

use std::fs;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Its name, and what makes the declarations and the body of a kernel from a count. The code is
/// both HLSL and OpenCL C. It changes `x` and may use `data`, so nothing can be folded away.
type SourceGenerator = (&'static str, fn(usize) -> [String; 2]);

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| text(index) + "\n").collect()
}

const SHAPES: [SourceGenerator; 8] = [
    ("functions", |n| {
        [
            each(n, |i| format!("uint f{i}(uint v) {{ return (v >> 3) * {i} ^ v; }}")),
            each(n, |i| format!("x = f{i}(x);")),
        ]
    }),
    ("statements", |n| {
        [String::new(), each(n, |i| format!("data[x & 255] = x; x = data[{i}] * 3 + x;"))]
    }),
    ("branches", |n| {
        [
            String::new(),
            each(n, |i| format!("if (x > {i}) {{ data[{i}] = x; x ^= data[x]; }} else x += 3;")),
        ]
    }),
    ("locals", |n| {
        let changes = each(n, |i| format!("if (x & {i}) v{i} = data[v{i}];"));
        [
            String::new(),
            each(n, |i| format!("uint v{i} = x + {i};"))
                + &changes
                + &each(n, |i| format!("x ^= v{i};")),
        ]
    }),
    ("struct members", |n| {
        let record = format!("typedef struct {{ {} }} S;", each(n, |i| format!("uint m{i};")));
        let fill = each(n, |i| format!("s.m{i} = data[x + {i}];"));
        [record, format!("S s; {fill} S t = s; {}", each(n, |i| format!("x = x * 3 + t.m{i};")))]
    }),
    ("resources", |n| {
        [each(n, |i| format!("BUFFER(b{i})")), each(n, |i| format!("x += b{i}[x & 1];"))]
    }),
    ("macro uses", |n| {
        [
            "#define MIX(a, b) ((a) * 3 ^ (b))\n#define STEP(k) x = MIX(MIX(x, k), x);".into(),
            each(n, |i| format!("STEP({i})")),
        ]
    }),
    ("unrolled iterations", |n| {
        [
            String::new(),
            format!(
                "UNROLL for (uint i = 0; i < {n}; i++) {{ data[i] = x; x = x * 3 + data[x ^ i]; }}"
            ),
        ]
    }),
];

const HLSL: [&str; 2] = [
    "#define UNROLL [unroll]\n#define BUFFER(name) StructuredBuffer<uint> name;\nRWStructuredBuffer<uint> data;",
    "[numthreads(1, 1, 1)] void main()",
];
const OPENCL: [&str; 2] = [
    "#define UNROLL _Pragma(\"unroll\")\n#define BUFFER(name) constant uint name[2] = {1, __LINE__};",
    "kernel void run(global uint *data)",
];
const ROUTES: [(&str, &str, [&str; 2]); 3] =
    [("vulkan", "hlsl", HLSL), ("dxil", "hlsl", HLSL), ("opencl", "cl", OPENCL)];

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    println!("| 1,000 to 10,000 | target | time, ms | grows | peak memory, MiB | grows |");
    println!("| --- | --- | ---: | ---: | ---: | ---: |");
    for (name, code) in SHAPES {
        for (target, extension, [prelude, head]) in ROUTES {
            let command = |count: usize| -> Result<Vec<String>> {
                let (path, [declarations, body]) =
                    (scratch.path().join(format!("{count}.{extension}")), code(count));
                fs::write(
                    &path,
                    format!(
                        "{prelude}\n{declarations}\n{head} {{ uint x = data[0];\n{body} data[1] = x; }}"
                    ),
                )?;
                let words = [
                    env!("CARGO_BIN_EXE_lanec"),
                    "compile",
                    &path.to_string_lossy(),
                    "-t",
                    target,
                    "-o",
                ];
                Ok(words.map(String::from).into())
            };
            let costs = process::in_turn(&[command(1000)?, command(10_000)?], 3, scratch.path())?;
            let time = [0, 1].map(|size| costs[size].time.as_secs_f64() * 1e3);
            let memory = [0, 1].map(|size| costs[size].peak_bytes as f64 / 1048576.0);
            let [time, memory] = [time, memory]
                .map(|[small, large]| format!("{small:.0} to {large:.0} | {:.1}", large / small));
            println!("| {name} | {target} | {time} | {memory} |");
        }
    }
    Ok(())
}
