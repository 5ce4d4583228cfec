//! Brings the IR to the form that DXIL can say: scalar arithmetic, flat variables, and buffers that
//! are reached by offsets and registers. The shared legaliser does the arithmetic, in the same
//! copy.

mod addresses;
mod buffers;
mod interfaces;
mod variables;

use lanec_ir::{
    Action, AddressSpace, Builder, Category, Copier, Flags, Function, Global, Held, Module, Op,
    Operations, Record, ShadingRules, TargetDescription, Type, Value, Values,
};
use lanec_opt::Lowering;
use lanec_source::Diagnostic;
use rustc_hash::FxHashMap;
use rustc_hash::FxHashSet;

use self::addresses::Chain;
use crate::Options;

/// The most scalars that the values of one function may have together.
const MOST_SCALARS: usize = 1 << 23;

/// Shader Model 6.7 and later.
const DXIL: TargetDescription = {
    use Op::*;
    TargetDescription {
        refuses_undefined_reads: true,
        has_vectors: false,
        has_long_vectors: true,
        // An instruction that is not `precise` is marked `fast`.
        implied_freedoms: Flags::FLOAT_FREEDOMS,
        operations: Operations::NATIVE
            .with(Action::Scalarize, &[PackHalf, UnpackHalf])
            .with(Action::Expand, &[Abs, Exp, Log, Power, Atan2])
            .with_types(Action::Expand, &[Dot, IsNan, IsInfinite], &[Type::F64])
            // Drivers do not take the forms for halves.
            .with_types(Action::In32Bits, &[IsNan, IsInfinite], &[Type::F16])
            .with_types(
                Action::In32Bits,
                &[CountBits, LowestBit, UnsignedHighestBit, SignedHighestBit],
                &[Type::I8, Type::I16],
            )
            .with_types(
                Action::In32Bits,
                &[
                    FloatRemainder,
                    Floor,
                    Ceiling,
                    RoundToZero,
                    RoundToEven,
                    Fraction,
                    SquareRoot,
                    InverseSquareRoot,
                    Exp2,
                    Log2,
                    Exp,
                    Log,
                    Power,
                    Sin,
                    Cos,
                    Tan,
                    Asin,
                    Acos,
                    Atan,
                    Atan2,
                    Sinh,
                    Cosh,
                    Tanh,
                ],
                &[Type::F64],
            ),
        ..TargetDescription::BASIC
    }
};

pub fn description(options: &Options) -> TargetDescription {
    TargetDescription {
        needs_constant_offsets: options.model < 7 || options.takes_lowest_model,
        shading: ShadingRules {
            has_calls: options.is_library,
            has_shader_models: !options.takes_lowest_model,
            ..DXIL.shading
        },
        ..DXIL
    }
}

pub(crate) fn legalize(module: &mut Module, options: &Options) -> Result<(), Box<Diagnostic>> {
    let mut lowering = MemoryLowering {
        moves_64_bits: options.model >= 3 && !options.takes_lowest_model,
        global_columns: FxHashMap::default(),
        local_columns: FxHashMap::default(),
        passed: FxHashSet::default(),
        error: None,
    };
    for id in module.functions.keys() {
        lowering.local_columns.clear();
        lowering.passed = passed_memory(&module.functions[id]);
        lanec_opt::legalize(module, id, &DXIL, &mut lowering);
    }
    lowering.error.map_or(Ok(()), Err)
}

/// The pointers into what a function takes from its caller or hands to a callee.
fn passed_memory(function: &Function) -> FxHashSet<Value> {
    let mut passed: FxHashSet<Value> = function.parameters().iter().copied().collect();
    for (value, instruction) in &function.instructions {
        if instruction.operation.op == Op::Call {
            passed.extend(
                function.operands(value).iter().filter(|&&it| function[it].op == Op::Local),
            );
        }
    }
    for (value, instruction) in &function.instructions {
        if matches!(instruction.operation.op, Op::Member | Op::Element)
            && passed.contains(&function.operands(value)[0])
        {
            passed.insert(value);
        }
    }
    passed
}

struct MemoryLowering {
    /// Before Shader Model 6.3 a 64-bit number moves to and from a buffer as two words.
    moves_64_bits: bool,
    /// The arrays that stand for each global variable, and for each local of the source function.
    global_columns: FxHashMap<Global, Vec<Global>>,
    local_columns: FxHashMap<Value, Values>,
    /// These keep their shape, which is a part of a function's type.
    passed: FxHashSet<Value>,
    error: Option<Box<Diagnostic>>,
}

impl Lowering for MemoryLowering {
    fn applies(&self, _: &Module, _: &Function, _: Value) -> bool {
        true
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let source = copier.source;
        let operation = copier.source[instruction];
        if builder.function.instructions.len() > MOST_SCALARS {
            self.fail_for_size(builder);
            return Some(builder.emit(Op::Unreachable, Type::VOID, &[]));
        }
        let is_access = operation.op.category() == Category::Memory;
        if is_access
            && !self.passed.is_empty()
            && self.passed.contains(source.operands(instruction).first().unwrap_or(&instruction))
        {
            return None;
        }
        match operation.op {
            Op::Local => self.declare_local(builder, instruction, operation.accessed_type()),
            // Each access follows its steps back to the variable or the buffer.
            Op::Member | Op::Element | Op::Contents | Op::ByteAddress => {
                Memory::at(builder, operation.ty).filter(|&memory| memory != Memory::Interface)?;
            }
            Op::Load | Op::Store | Op::Atomic | Op::CompareExchange => {
                let pointer = source.operands(instruction)[0];
                let accessed = match Memory::at(builder, source[pointer].ty)? {
                    Memory::Interface => {
                        return interfaces::lower_access(copier, builder, instruction);
                    }
                    memory => {
                        let chain = Chain::new(copier, builder, pointer);
                        self.access(copier, builder, instruction, memory, &chain)
                    }
                };
                if accessed.is_some() {
                    return accessed;
                }
            }
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                return interfaces::lower_access(copier, builder, instruction);
            }
            op if op.category() == Category::Image => {
                return interfaces::lower_wide_texel(copier, builder, instruction);
            }
            _ => return None,
        }
        Some(builder.undefined(operation.ty))
    }

    fn record(&mut self, copier: &mut Copier, builder: &mut Builder, record: Record) {
        let is_trusted = |local| copier.source.debug.as_ref().is_some_and(|it| it.trusts(local));
        match record.held {
            Held::Memory(local)
                if is_trusted(local)
                    && let Some(columns) = self.local_columns.get(&local) =>
            {
                variables::record_columns(builder, record.part, &mut columns.iter());
            }
            _ => copier.copy_record(builder, record, &|_, _| true),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Variable,
    Buffer,
    /// A stage's input or output.
    Interface,
}

impl Memory {
    /// Gives `None` for payloads and texels, which keep their form.
    fn at(builder: &Builder, pointer: Type) -> Option<Memory> {
        use AddressSpace::*;
        match builder.module.types.space(pointer)? {
            Function | Private | Workgroup => Some(Memory::Variable),
            Uniform | Storage | PushConstant | ShaderRecord => Some(Memory::Buffer),
            Input | Output => Some(Memory::Interface),
            _ => None,
        }
    }
}

impl MemoryLowering {
    /// Gives `None` for an access that has no result, or after an error.
    fn access(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        access: Value,
        memory: Memory,
        chain: &Chain,
    ) -> Option<Value> {
        match (memory, copier.source[chain.root].op) {
            (Memory::Variable, Op::Local | Op::Address) => {
                self.access_variable(copier, builder, access, chain)
            }
            (Memory::Buffer, Op::Contents | Op::ByteAddress) => {
                self.access_buffer(copier, builder, access, chain)
            }
            _ => {
                let what = "memory that is reached by an address chosen at run time in DXIL";
                self.fail(Diagnostic::unsupported(builder.span, what))
            }
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.error.get_or_insert(error.into());
        None
    }

    fn fail_for_size(&mut self, builder: &Builder) {
        let message = format!("a shader may have at most {MOST_SCALARS} scalars");
        self.fail::<()>(Diagnostic::limit(builder.span, message));
    }
}

/// Copies an atomic with another address.
fn atomic_at(copier: &mut Copier, builder: &mut Builder, atomic: Value, address: Value) -> Value {
    let mut operands = copier.operands(builder, atomic);
    operands[0] = address;
    builder.instruction(copier.source[atomic], &operands)
}
