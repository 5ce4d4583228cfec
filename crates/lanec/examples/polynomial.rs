//! Generates a kernel that evaluates one polynomial, four floats at a time, with the coefficients in its code.
//!
//! ```sh
//! cargo run --example polynomial -- gfx1100 1 0.5 0.25    # or `opencl`; the highest power comes first
//! ```

use lanec::build::{Binary, Facts, Kernel, Module, Type};
use lanec::{Compiler, Emit, Error, Options, Source};

fn polynomial(kernel: &mut Kernel, coefficients: &[f64]) -> Result<(), Error> {
    let quad = Type::F32.vector(4)?;
    let input = kernel.buffer("input", quad, Facts::new().read_only())?;
    let output = kernel.buffer("output", quad, Facts::new().unaliased())?;
    let count = kernel.parameter("count", Type::U64, Facts::new())?;
    let id = kernel.global_id(0)?;
    let is_inside = kernel.binary(Binary::Less, id, count)?;
    kernel.if_then(is_inside, |kernel| {
        let x = kernel.load(input, id)?;
        let mut sum = kernel.float(quad, coefficients.first().copied().unwrap_or(0.0))?;
        for &coefficient in coefficients.iter().skip(1) {
            let coefficient = kernel.float(quad, coefficient)?;
            sum = kernel.fused_multiply_add(sum, x, coefficient)?;
        }
        kernel.store(output, id, sum)
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let target = arguments.next().ok_or("give a target, and then the coefficients")?.parse()?;
    let coefficients = arguments.map(|text| text.parse()).collect::<Result<Vec<f64>, _>>()?;

    let mut module = Module::new();
    module.kernel("polynomial", |kernel| polynomial(kernel, &coefficients))?;
    let output = Compiler::new()
        .compile(&Source::module(&module), &Options::new(target).emit(Emit::Assembly))?;
    print!("{}", str::from_utf8(output.bytes())?);
    Ok(())
}
