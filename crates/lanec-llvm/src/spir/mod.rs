//! Our IR as LLVM IR in the style of SPIR: the dialect that clang writes for `spir` and `spir64`.

mod kernels;
mod library;
mod lower;

use lanec_cl_builtins::{AVC_TYPES, SpaceNumbers, image_operands};
use lanec_ir::{AddressSpace, EntryPoint, Module, Op, OpaqueType, Scope, Type, TypeData, Value};
use lanec_source::{Diagnostic, Span};

use crate::read::OPAQUE_NAMES;
use crate::write::{Dialect, Header, Operand, Writer, list};

const VECTOR_LAYOUT: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Writes kernels that the optimiser has made legal. The module is changed on the way.
pub fn write_spir(module: &mut Module) -> Result<String, Vec<Diagnostic>> {
    if module.has_logical_pointers() {
        let error = Diagnostic::unsupported(Span::NONE, "writing a shader as portable LLVM IR");
        return Err(vec![error.with_help("for an AMD processor, try `-t gfx1100 --emit llvm`")]);
    }
    let address_bits = module.address_bits();
    lower::lower(module);
    crate::write::write(module, &Spir { address_bits })
}

struct Spir {
    address_bits: u32,
}

impl Dialect for Spir {
    fn preamble(&self) -> String {
        let (pointers, machine) =
            if self.address_bits == 32 { ("p:32:32-", "spir") } else { ("", "spir64") };
        format!(
            "target datalayout = \"e-{pointers}{VECTOR_LAYOUT}-G1\"\ntarget triple = \"{machine}-unknown-unknown\"\n"
        )
    }

    fn module_flags(&self) -> Vec<String> {
        Vec::new()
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

    fn sync_scope(&self, scope: Scope) -> &'static str {
        ["singlethread", "subgroup", "workgroup", "device", ""][scope as usize]
    }

    fn object_type(&self, object: &TypeData) -> Option<String> {
        let (name, operands) = match *object {
            TypeData::Image(image) => {
                ("Image".into(), format!(", void, {}", list(image_operands(&image))))
            }
            TypeData::Sampler { .. } => ("Sampler".into(), String::new()),
            TypeData::Opaque(OpaqueType::ReadPipe) => ("Pipe".into(), ", 0".into()),
            TypeData::Opaque(OpaqueType::WritePipe) => ("Pipe".into(), ", 1".into()),
            TypeData::Opaque(opaque) if opaque != OpaqueType::PipeStorage => {
                let plain =
                    OPAQUE_NAMES.iter().find(|row| row.2 == opaque).map(|row| row.1.to_owned());
                let of_intel = || {
                    AVC_TYPES
                        .iter()
                        .find(|row| row.1 == opaque)
                        .map(|row| format!("{:?}", row.2).replace("Type", ""))
                };
                (plain.or_else(of_intel)?, String::new())
            }
            _ => return None,
        };
        Some(format!("target(\"spirv.{name}\"{operands})"))
    }

    fn calling_convention(&self) -> &'static str {
        "spir_func "
    }

    fn is_portable(&self) -> bool {
        true
    }

    fn attributes(&self) -> String {
        "convergent nounwind".into()
    }

    fn kernel_header(&self, writer: &mut Writer, entry: &EntryPoint) -> Header {
        kernels::header(writer, entry)
    }

    fn instruction(&self, writer: &mut Writer, instruction: Value) -> Option<Operand> {
        let is_library = matches!(
            writer.function[instruction].op,
            Op::Library | Op::LibraryRead | Op::LibraryEffect
        );
        is_library.then(|| library::call(writer, instruction, self.address_bits))?
    }
}
