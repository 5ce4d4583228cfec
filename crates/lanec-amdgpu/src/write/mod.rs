//! Our IR as LLVM IR for AMDGPU: the dialect that the generic writer asks.

mod buffers;
mod kernels;
mod workarounds;

use lanec_cl_builtins::spirv::{Op as Core, OpenclStd100Op as Std};
use lanec_cl_builtins::{Identity, Overload};
use lanec_device_library::sampler_descriptor;
use lanec_ir::{
    AddressSpace, Category, EntryPoint, Module, Op, OpaqueType, Ordering, Scope, Type, TypeData,
    Value,
};
use lanec_llvm::tree::{self, Attribute};
use lanec_llvm::write::{CodeGenerator, Dialect, Emitter, Header, Operand, Writer};
use lanec_source::{DebugSources, Diagnostic};

use self::buffers::BufferArguments;
use crate::{Options, Target, abi, lower};

const DATA_LAYOUT: &str = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-\
    p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-\
    v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";

/// Writes a module that has been optimised for [`crate::DESCRIPTION`]. It is changed on the way.
pub fn write_llvm(
    module: &mut Module,
    options: &Options,
    sources: Option<&DebugSources>,
) -> Result<tree::Module, Vec<Diagnostic>> {
    abi::check(module, &options.target)?;
    workarounds::apply(module);
    let print_formats = lower::lower(module, &options.target);
    lanec_llvm::write::write(
        module,
        &Amdgpu { options, print_formats, buffers: BufferArguments::default() },
        sources,
    )
}

struct Amdgpu<'a> {
    options: &'a Options,
    print_formats: Vec<String>,
    buffers: BufferArguments,
}

fn barrier(writer: &mut Writer, operands: &[Value]) -> Operand {
    let scope = writer.scope(operands[1]);
    let [before, after] = match writer.ordering(operands[2]) {
        Ordering::Relaxed => [Ordering::Relaxed; 2],
        _ => [Ordering::Release, Ordering::Acquire],
    };
    let is_for_wave = writer.scope(operands[0]) <= Scope::Wave;
    let name = if is_for_wave { "amdgcn.wave.barrier" } else { "amdgcn.s.barrier" };
    let void = writer.out.void_type();
    writer.fence(scope, before);
    writer.out.intrinsic(name, void, tree::Flags::empty(), &[]);
    writer.fence(scope, after)
}

impl Amdgpu<'_> {
    /// Writes one of the few built-in functions that the device library leaves.
    fn built_in(&self, writer: &mut Writer, overload: Overload, instruction: Value) -> Operand {
        let first = writer.function.operands(instruction).first();
        match (overload.identity(), first.and_then(|&first| writer.function.scalar(first))) {
            (Some(Identity::Standard(Std::printf)), _) => writer.unsupported(
                "on AMDGPU, `printf` with a format or a `%s` argument that is not a string literal",
            ),
            (Some(Identity::Core(Core::ConstantSampler)), Some(flags)) => {
                let unit = self.options.target.processor().image_unit();
                writer.word_table(&sampler_descriptor(unit, flags.bits as u32))
            }
            _ => writer.unsupported(format_args!("`{}` on AMDGPU", overload.name())),
        }
    }
}

impl Dialect for Amdgpu<'_> {
    fn triple(&self) -> &'static str {
        Target::HSA_TRIPLE
    }

    fn data_layout(&self) -> &'static str {
        DATA_LAYOUT
    }

    fn module_flags(&self) -> Vec<(&'static str, u32)> {
        vec![(
            "amdhsa_code_object_version",
            100 * u32::from(self.options.target.code_object_version()),
        )]
    }

    fn named_texts(&self) -> Option<(&'static str, &[String])> {
        Some(("llvm.printf.fmts", &self.print_formats))
    }

    /// See <https://llvm.org/docs/AMDGPUUsage.html#address-spaces>.
    fn space_number(&self, space: AddressSpace) -> Option<u32> {
        use AddressSpace::*;
        Some(match space {
            Generic => 0,
            Global | GlobalDevice | GlobalHost | Storage => 1,
            Workgroup => 3,
            // The optimiser has made locals of the private variables that are written.
            Constant | Uniform | PushConstant | Private => 4,
            Function => 5,
            _ => return None,
        })
    }

    fn is_narrow(&self, space: AddressSpace) -> bool {
        matches!(space, AddressSpace::Workgroup | AddressSpace::Function)
    }

    fn object_space(&self, module: &Module, ty: Type) -> Option<AddressSpace> {
        match module.types[ty] {
            TypeData::Image(_) | TypeData::Sampler { .. } => Some(AddressSpace::Constant),
            TypeData::Opaque(OpaqueType::Event) => Some(AddressSpace::Function),
            _ => None,
        }
    }

    fn code_generator(&self) -> Option<&'static CodeGenerator> {
        Some(&CodeGenerator {
            uniform_attachment: "amdgpu.uniform",
            opaque_constraints: "=v,0",
            input_constraint: "v",
            no_operation: "s_nop 0",
        })
    }

    fn sync_scope(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Invocation => Some("singlethread"),
            Scope::Wave => Some("wavefront"),
            Scope::Workgroup => Some("workgroup"),
            Scope::Device => Some("agent"),
            Scope::System => None,
        }
    }

    fn attributes(&self, out: &mut Emitter) -> Vec<Attribute> {
        let Options { target, math, .. } = self.options;
        let mut attributes = out.keywords(&["convergent", "nounwind"]);
        if math.flush_denormals {
            attributes
                .push(out.string_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign"));
        }
        attributes.push(out.string_attribute("target-cpu", target.processor().name));
        attributes.push(out.string_attribute("target-features", &target.llvm_features()));
        attributes
    }

    fn kernel_header(&self, writer: &mut Writer, entry: &EntryPoint) -> Header {
        kernels::header(writer, entry, self.options, &self.buffers)
    }

    fn instruction(&self, writer: &mut Writer, instruction: Value) -> Option<Operand> {
        let operation = writer.function[instruction];
        match operation.op {
            Op::Barrier => Some(barrier(writer, writer.function.operands(instruction))),
            op if op.category() == Category::Buffer => self.buffers.access(writer, instruction),
            _ => Some(self.built_in(writer, Overload::of(&operation)?, instruction)),
        }
    }
}
