//! How an overload is written in SPIR-V, as data that a writer follows forwards and [`SpirvReader`]
//! backwards.

mod arithmetic;
mod declarations;
mod instruction;
mod memory;
mod objects;
mod search;

use lanec_ir::Builtin;
use rspirv::grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use spirv::{BuiltIn, Capability, Op, OpenclStd100Op};

pub use self::declarations::{
    apply_execution_mode, drops_execution_mode, image_of_operands, image_operands, read_variable,
};
pub use self::instruction::{Decorations, SpirvInstruction, SpirvReader};
pub use self::objects::constant_sampler;
use crate::plain::Plain;
use crate::table::rows;
use crate::variant::{Axis, COMPONENT_COUNTS, Variant};
use crate::{Number, Overload, Rounding};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Core(Op),
    Extended(OpenclStd100Op),
    /// A load from a built-in variable.
    Variable(BuiltIn),
    /// See [`Overload::as_conversion`].
    Conversion,
}

impl Opcode {
    /// The opcode that a function `__spirv_NAME` stands for.
    pub fn from_name(name: &str) -> Option<Opcode> {
        if let Some(name) = name.strip_prefix("ocl_") {
            let found = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|each| each.opname == name)?;
            return OpenclStd100Op::from_u32(found.opcode.into()).map(Opcode::Extended);
        } else if let Some(name) = name.strip_prefix("BuiltIn") {
            return name.parse().ok().map(Opcode::Variable);
        }
        let renamed = name.replace("INTEL", "ALTERA");
        let found =
            INSTRUCTION_TABLE.iter().find(|each| each.opname == name || each.opname == renamed)?;
        Some(Opcode::Core(found.opcode))
    }
}

/// One operand of an instruction. The numbers in most are the positions of the function's
/// arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Argument(u8),
    /// This argument and all after it.
    Rest(u8),
    /// An `int` argument, converted to a boolean.
    Truth(u8),
    /// This argument and all after it, as one vector.
    Vector(u8),
    /// The ID of a 32-bit constant.
    Constant(u32),
    Literal(u32),
    /// The ID of 1 as a `size_t`.
    SizeOne,
    /// The ID of 0 as a `float`.
    FloatZero,
    /// An image and a sampler joined by `OpSampledImage`.
    SampledImage(u8, u8),
    /// An image and a sampler joined by `OpVmeImageINTEL`.
    VmeImage(u8, u8),
    /// The image operands' mask, which is left out if it is 0. From SPIR-V 1.4 it may also say how
    /// integer texels are extended.
    ImageMask(u32),
    /// A gradient argument without its fourth component, if it has one.
    Gradient(u8),
    /// A `memory_scope`.
    MemoryScope(u8),
    /// Fence flags, joined with the bits of an ordering.
    Semantics(u8, u32),
    /// The array of [`Form::components`] sizes that an argument points to.
    Sizes(u8),
    /// Zero, of the type of the other sizes.
    NoSizes,
    /// The function of the entry point whose index in the module a constant argument is.
    Kernel(u8),
    /// The ID of [`Form::scope`].
    GroupScope,
    /// The literal [`Form::group_operation`].
    GroupOperation,
    /// The literal [`Form::components`].
    Components,
    /// The literal [`Form::rounding_mode`].
    RoundingMode,
}

/// How the function's result is made from the instruction's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adaptation {
    None,
    /// Booleans become 1 in a scalar and -1 in a vector.
    Truth,
    /// The first of four components.
    FirstComponent,
    Add(u32),
    /// Memory semantics become fence flags.
    FenceFlags,
}

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub opcode: Opcode,
    pub operands: &'static [Operand],
    pub adaptation: Adaptation,
    pub capabilities: &'static [Capability],
    variant: Variant,
}

impl Form {
    pub fn scope(&self) -> u32 {
        [spirv::Scope::Workgroup, spirv::Scope::Subgroup][self.variant.get(Axis::GROUP).min(1)]
            as u32
    }

    pub fn group_operation(&self) -> u32 {
        self.variant.get(Axis::SCAN) as u32
    }

    pub fn components(&self) -> u32 {
        self.variant.components(Axis::N).into()
    }

    pub fn rounding_mode(&self) -> u32 {
        self.variant.rounding() as u32 - 1
    }
}

/// What a `convert_` function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub from: Number,
    pub to: Number,
    pub components: u8,
    pub saturates: bool,
    pub rounding: Rounding,
}

impl Conversion {
    /// The instruction for this conversion. Those that change the sign always saturate, and the
    /// others take decorations.
    pub fn opcode(&self) -> Op {
        self.from.choose([
            self.to.choose([Op::SConvert, Op::SatConvertSToU, Op::ConvertSToF]),
            self.to.choose([Op::SatConvertUToS, Op::UConvert, Op::ConvertUToF]),
            self.to.choose([Op::ConvertFToS, Op::ConvertFToU, Op::FConvert]),
        ])
    }
}

impl Overload {
    /// Gives `None` for an overload that [`Overload::build`] always turns into plain operations,
    /// and that no single instruction stands for.
    pub fn form(self) -> Option<Form> {
        let row = self.data();
        let variant = self.variant;
        let opcode = self.number().choose(row.opcodes?);
        let capabilities = row.capabilities;
        Some(Form {
            opcode,
            operands: row.operands,
            adaptation: row.adaptation,
            capabilities,
            variant,
        })
    }

    pub fn as_conversion(self) -> Option<Conversion> {
        let variant = self.variant;
        (self.form()?.opcode == Opcode::Conversion).then(|| Conversion {
            from: variant.number(Axis::T),
            to: variant.number(Axis::U),
            components: variant.components(Axis::N),
            saturates: variant.get(Axis::SATURATION) == 1,
            rounding: variant.rounding(),
        })
    }

    pub fn conversion(wanted: Conversion) -> Option<Overload> {
        let variant = Variant::default()
            .with(Axis::T, wanted.from as usize)
            .with(Axis::U, wanted.to as usize)
            .with(
                Axis::N,
                COMPONENT_COUNTS.iter().position(|&components| components == wanted.components)?,
            )
            .with(Axis::SATURATION, wanted.saturates.into())
            .with(Axis::ROUNDING, wanted.rounding as usize);
        let mut conversions =
            rows().filter(|(_, row)| row.opcodes == Some([Opcode::Conversion; 3]));
        conversions
            .find(|(_, row)| row.choices.allows(variant))
            .map(|(row, _)| Overload { row, variant })
    }
}

fn variables() -> impl Iterator<Item = (Builtin, BuiltIn)> {
    rows().filter_map(|(_, row)| match (row.plain, row.opcodes?[0]) {
        (Plain::Variable(builtin), Opcode::Variable(variable)) => Some((builtin, variable)),
        _ => None,
    })
}

pub fn variable_of_builtin(builtin: Builtin) -> Option<BuiltIn> {
    variables().find(|pair| pair.0 == builtin).map(|pair| pair.1)
}

fn builtin_of_variable(variable: BuiltIn) -> Option<Builtin> {
    variables().find(|pair| pair.1 == variable).map(|pair| pair.0)
}

/// Whether a function of the module names an entry point by its index.
pub fn enqueues_blocks(module: &lanec_ir::Module) -> bool {
    let instructions =
        module.functions.values().flat_map(|function| function.instructions.values());
    let mut overloads = instructions.filter_map(|each| Overload::of(&each.operation));
    overloads.any(|overload| overload.block_position().is_some())
}
