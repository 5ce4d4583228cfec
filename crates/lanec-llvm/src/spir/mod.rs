//! Our IR as LLVM IR in the style of SPIR: the dialect that clang writes for `spir` and `spir64`.

mod kernels;
mod library;
mod lower;

use lanec_cl_builtins::{AVC_TYPES, SpaceNumbers, image_operands};
use lanec_ir::{
    Action, AddressSpace, EntryPoint, Module, Op, OpaqueType, Operations, Scope, TargetDescription,
    Type, TypeData, Value,
};
use lanec_source::{DebugSources, Diagnostic, Span};

use crate::read::OPAQUE_NAMES;
use crate::tree::{self, Attribute, TypeKind};
use crate::write::{CodeGenerator, Dialect, Emitter, Header, Operand, Writer};

pub const SPIR: TargetDescription = TargetDescription {
    has_calls: true,
    operations: Operations::NATIVE
        .with(Action::Expand, &[Op::Dot, Op::Saturate, Op::Fraction, Op::SignedHighestBit])
        .with(Action::Expand, &[Op::SignedDot4Add, Op::UnsignedDot4Add]),
    ..TargetDescription::BASIC
};

macro_rules! data_layout {
    ($pointers:literal) => {
        concat!(
            "e-",
            $pointers,
            "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
        )
    };
}

/// Writes kernels that have been optimised for [`SPIR`]. The module is changed on the way.
pub fn write_spir(
    module: &mut Module,
    sources: Option<&DebugSources>,
) -> Result<tree::Module, Vec<Diagnostic>> {
    if module.has_logical_pointers() {
        let error = Diagnostic::unsupported(Span::NONE, "writing a shader as portable LLVM IR");
        return Err(vec![error.with_help("for an AMD processor, try `-t gfx1100 --emit llvm`")]);
    }
    lower::lower(module);
    crate::write::write(module, &Spir { is_wide: module.address_bits() == 64 }, sources)
}

struct Spir {
    is_wide: bool,
}

impl Dialect for Spir {
    fn triple(&self) -> &'static str {
        if self.is_wide { "spir64-unknown-unknown" } else { "spir-unknown-unknown" }
    }

    fn data_layout(&self) -> &'static str {
        if self.is_wide { data_layout!("") } else { data_layout!("p:32:32-") }
    }

    fn space_number(&self, space: AddressSpace) -> Option<u32> {
        SpaceNumbers::Spir.number(space)
    }

    fn is_narrow(&self, _: AddressSpace) -> bool {
        false
    }

    fn object_space(&self, module: &Module, ty: Type) -> Option<AddressSpace> {
        (module.types[ty] == TypeData::Opaque(OpaqueType::PipeStorage))
            .then_some(AddressSpace::Global)
    }

    fn sync_scope(&self, scope: Scope) -> Option<&'static str> {
        ["singlethread", "subgroup", "workgroup", "device"].get(scope as usize).copied()
    }

    /// These are LLVM's target extension types:
    /// <https://llvm.org/docs/SPIRVUsage.html#special-types>.
    fn object_type(&self, out: &mut Emitter, object: &TypeData) -> Option<tree::Type> {
        let (name, types, integers): (String, &[_], Vec<u32>) = match *object {
            TypeData::Image(image) => {
                ("Image".into(), &[out.void_type()], image_operands(&image).into())
            }
            TypeData::Sampler { .. } => ("Sampler".into(), &[], Vec::new()),
            TypeData::Opaque(OpaqueType::ReadPipe) => ("Pipe".into(), &[], vec![0]),
            TypeData::Opaque(OpaqueType::WritePipe) => ("Pipe".into(), &[], vec![1]),
            TypeData::Opaque(opaque) if opaque != OpaqueType::PipeStorage => {
                (opaque_name(opaque)?, &[], Vec::new())
            }
            _ => return None,
        };
        let name = out.symbol(&format!("spirv.{name}"));
        Some(out.tree.types.intern(TypeKind::Target {
            name,
            types: types.into(),
            integers: integers.into(),
        }))
    }

    fn calling_convention(&self) -> Option<&'static str> {
        Some("spir_func")
    }

    fn code_generator(&self) -> Option<&'static CodeGenerator> {
        None
    }

    fn attributes(&self, out: &mut Emitter) -> Vec<Attribute> {
        out.keywords(&["convergent", "nounwind"])
    }

    fn kernel_header(&self, writer: &mut Writer, entry: &EntryPoint) -> Header {
        kernels::header(writer, entry)
    }

    fn instruction(&self, writer: &mut Writer, instruction: Value) -> Option<Operand> {
        library::call(writer, instruction)
    }
}

/// The name of SPIR-V's opcode for a type, after `OpType`.
fn opaque_name(opaque: OpaqueType) -> Option<String> {
    match AVC_TYPES.iter().find(|row| row.1 == opaque) {
        Some((.., opcode)) => Some(format!("{opcode:?}").strip_prefix("Type")?.into()),
        None => Some(OPAQUE_NAMES.iter().find(|row| row.2 == opaque)?.1.into()),
    }
}
