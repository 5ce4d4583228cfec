//! Compiles for gfx1100, and runs the code in the emulator.

use lanec::{Compiler, Options, Source};
use lanec_emulator::{Argument, Device, Launch, Program, Transcendentals};

/// libLLVM is opened once for all tests.
static COMPILER: std::sync::LazyLock<Compiler> = std::sync::LazyLock::new(Compiler::new);

pub(crate) struct Gpu {
    pub(crate) device: Device,
    pub(crate) program: Program,
}

/// No test may come to depend on ROCm's libraries unawares.
pub(crate) fn options(flags: &str) -> Options {
    let options = Options::new("gfx1100".parse().unwrap()).device_libraries("no-such-folder");
    options.opencl_flags(flags.split_whitespace()).unwrap()
}

impl Gpu {
    pub(crate) fn load(code_object: &[u8]) -> Gpu {
        let mut device = Device::default();
        device.transcendentals = Transcendentals::Worst;
        let program = device.load(code_object).unwrap();
        Gpu { device, program }
    }

    pub(crate) fn compile(source: &Source, options: &Options) -> Gpu {
        Gpu::load(
            COMPILER.compile(source, options).unwrap_or_else(|error| panic!("{error}")).bytes(),
        )
    }

    /// Runs a kernel whose arguments are `others` and then one buffer, and reads the buffer back.
    pub(crate) fn run(
        &mut self,
        kernel: &str,
        [grid, group]: [&[u32]; 2],
        others: &[Argument],
        words: &mut [u32],
    ) {
        let buffer = self
            .device
            .allocate(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        let arguments = [others, &[Argument::address(buffer)]].concat();
        let launch = Launch::new(kernel, grid, group, &arguments);
        self.device.run(&self.program, &launch).unwrap_or_else(|fault| panic!("{kernel}: {fault}"));
        for (word, bytes) in words.iter_mut().zip(self.device.contents(buffer).chunks(4)) {
            *word = u32::from_le_bytes(bytes.try_into().unwrap());
        }
    }
}
