//! Our IR as LLVM IR for AMDGPU: the dialect that the generic writer asks.

mod buffers;
mod kernels;
mod library;
mod objects;
mod waves;
mod work_items;

use lanec_ir::{AddressSpace, EntryPoint, Module, Op, OpaqueType, Scope, Type, TypeData, Value};
use lanec_llvm::write::{Dialect, Header, Operand, Writer};
use lanec_source::{Diagnostic, Span};

pub use self::kernels::preferred_wave_size;
use crate::{Options, Target, lower};

const DATA_LAYOUT: &str = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-\
    p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-\
    n32:64-S32-A5-G1-ni:7:8:9";

/// Writes a module that the optimiser has made legal. It is changed on the way.
pub fn write_llvm(module: &mut Module, options: &Options) -> Result<String, Vec<Diagnostic>> {
    if module.address_bits() != 64 {
        return Err(vec![Diagnostic::error(Span::NONE, "addresses have 64 bits on AMDGPU")]);
    }
    let refusals = objects::refusals(module);
    if !refusals.is_empty() {
        return Err(refusals);
    }
    lower::lower(module, &options.target);
    lanec_llvm::write::write(module, &Amdgpu { options })
}

struct Amdgpu<'a> {
    options: &'a Options,
}

impl Amdgpu<'_> {
    fn lanes(&self) -> u32 {
        self.options.target.wave_size() as u32
    }
}

fn barrier(writer: &mut Writer, operands: &[Value]) {
    use lanec_ir::Ordering::{Acquire, Relaxed, Release};
    let (scope, orders) = (writer.scope(operands[1]), writer.ordering(operands[2]) != Relaxed);
    let name = if writer.scope(operands[0]) <= Scope::Wave {
        "llvm.amdgcn.wave.barrier"
    } else {
        "llvm.amdgcn.s.barrier"
    };
    writer.fence(scope, if orders { Release } else { Relaxed });
    writer.call("void", name, &[]);
    writer.fence(scope, if orders { Acquire } else { Relaxed });
}

impl Dialect for Amdgpu<'_> {
    fn preamble(&self) -> String {
        format!(
            "target datalayout = \"{DATA_LAYOUT}\"\ntarget triple = \"{}\"\n",
            Target::HSA_TRIPLE
        )
    }

    fn module_flags(&self) -> Vec<String> {
        vec![format!(
            "i32 1, !\"amdhsa_code_object_version\", i32 {}",
            crate::backend::CODE_OBJECT_VERSION
        )]
    }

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

    fn sync_scope(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::Invocation => "singlethread",
            Scope::Wave => "wavefront",
            Scope::Workgroup => "workgroup",
            Scope::Device => "agent",
            Scope::System => "",
        }
    }

    fn uniform_attachment(&self) -> &'static str {
        "amdgpu.uniform"
    }

    fn opaque_constraints(&self) -> &'static str {
        "=v,0"
    }

    fn attributes(&self) -> String {
        let Options { target, math, .. } = self.options;
        format!(
            "convergent nounwind {}\"target-cpu\"=\"{}\" \"target-features\"=\"{}\"",
            if math.flush_denormals {
                "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\" "
            } else {
                ""
            },
            target.processor().name,
            target.llvm_features(),
        )
    }

    fn kernel_header(&self, writer: &mut Writer, entry: &EntryPoint) -> Header {
        kernels::header(writer, entry, self.options)
    }

    fn instruction(&self, writer: &mut Writer, instruction: Value) -> Option<Operand> {
        let (operation, operands) =
            (writer.function[instruction], writer.function.operands(instruction));
        match operation.op {
            Op::Fence => writer.fence(writer.scope(operands[0]), writer.ordering(operands[1])),
            Op::Barrier => barrier(writer, operands),
            Op::Builtin => return work_items::builtin(writer, &operation, self.lanes()),
            Op::WaveBallot | Op::WaveReadFirst | Op::WaveRead | Op::WaveReduce | Op::WavePrefix => {
                return Some(waves::operation(writer, instruction, self.lanes()));
            }
            Op::Library | Op::LibraryRead | Op::LibraryEffect => {
                return library::built_in(writer, instruction);
            }
            Op::Resource
            | Op::Contents
            | Op::ByteAddress
            | Op::BufferLength
            | Op::IncrementCounter
            | Op::DecrementCounter => return buffers::access(writer, instruction),
            _ => return library::math(writer, instruction),
        }
        Some(Operand::default())
    }
}
