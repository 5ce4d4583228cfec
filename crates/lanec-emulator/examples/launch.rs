//! Runs one kernel, and prints how many instructions it executed.
//!
//! ```sh
//! cargo run -p lanec-emulator --example launch -- add.hsaco add 64,1 32,1 0,0 buffer:a.bin value:40000000
//! ```
//!
//! After the code object and the kernel come the sizes of the grid and of a group, and the offset.
//! An argument is `buffer:FILE`, `image:WIDTH,HEIGHT:FILE` with four floats a texel, `local:BYTES`,
//! or `value:` and its bytes in hexadecimal. Each file gets back what the kernel left in its
//! memory.

use std::error::Error;
use std::fs;

use lanec_emulator::{Argument, Device, Image, ImageShape, Launch, TexelFormat};

fn numbers(text: &str) -> Result<Vec<u32>, Box<dyn Error>> {
    Ok(text.split(',').map(str::parse).collect::<Result<_, _>>()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [code_object, kernel, grid, group, offset, given @ ..] = &words[..] else {
        return Err("usage: launch CODE_OBJECT KERNEL GRID GROUP OFFSET ARGUMENT...".into());
    };
    let mut device = Device::default();
    let program = device.load(&fs::read(code_object)?)?;
    let mut files = Vec::new();
    let mut arguments = Vec::new();
    for argument in given {
        let mut upload = |path| {
            let address = device.allocate(&fs::read(path)?);
            files.push((path, address));
            std::io::Result::Ok(address)
        };
        arguments.push(match argument.splitn(3, ':').collect::<Vec<_>>()[..] {
            ["buffer", path] => Argument::address(upload(path)?),
            ["image", size, path] if let [width, height] = numbers(size)?[..] => {
                let image = Image {
                    shape: ImageShape::Plane,
                    format: TexelFormat::Float32,
                    size: [width, height, 1],
                    address: upload(path)?,
                };
                Argument::address(device.describe_image(&image))
            }
            ["local", bytes] => Argument::Local(bytes.parse()?),
            ["value", digits] => {
                let bytes =
                    (0..digits.len() / 2).map(|at| u8::from_str_radix(&digits[2 * at..][..2], 16));
                Argument::Bytes(bytes.collect::<Result<_, _>>()?)
            }
            _ => return Err(format!("`{argument}` is not an argument").into()),
        });
    }
    let [grid, group, offset] = [numbers(grid)?, numbers(group)?, numbers(offset)?];
    let launch = Launch {
        offset: &offset,
        most_steps: 10_000_000,
        ..Launch::new(kernel, &grid, &group, &arguments)
    };
    println!("{}", device.run(&program, &launch)?);
    for (path, address) in files {
        fs::write(path, device.contents(address))?;
    }
    Ok(())
}
