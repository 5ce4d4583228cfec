//! Internal to lanec: OpenCL's built-in functions for AMD's processors.
//!
//! Each function is Rust code that writes its IR where it is called, so nothing is parsed or
//! loaded, and only what a module calls costs time. [`link`] leaves plain operations, work-item
//! values, wave operations and the machine's intrinsics. Of the library's instructions it leaves
//! only the sub-group functions, constant samplers, and what the machine cannot do.
#![forbid(unsafe_code)]

mod conversions;
mod geometry;
mod groups;
mod images;
mod integers;
mod math;
mod memory;
mod print;
mod term;

use lanec_cl_builtins::spirv::{Op as Core, OpenclStd100Op as Std};
use lanec_cl_builtins::{Identity, Overload};
use lanec_ir::{
    Builder, Category, Copier, Flags, Function, FunctionId, Global, Module, Op, Operation, Rewrite,
    Scope, Type, Types, Value, Values, rewrite_function,
};
use rustc_hash::FxHashMap;

pub use self::images::sampler_descriptor;
use self::term::with_terms;

/// A function of at least this many instructions is worth a call.
const LARGE: usize = 64;
/// A caller gets this many instructions of large functions inline, and calls the rest. A call costs
/// registers, so most kernels should need none.
const INLINE_BUDGET: usize = 4096;

/// What the library must know of the processor.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub images: ImageUnit,
    /// Where the address of the buffer for `printf` lies among a kernel's hidden arguments.
    pub print_buffer_argument: i64,
}

/// The generations of image instructions and descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageUnit {
    Absent,
    /// It samples only the first level, as on gfx90a.
    Reduced,
    Gcn,
    Rdna,
}

/// Replaces the module's calls of built-in functions by their code. Gives the formats of
/// `printf`, as the code object's metadata must list them.
pub fn link(module: &mut Module, machine: Machine) -> Vec<String> {
    let mut linker = Linker {
        machine,
        routines: FxHashMap::default(),
        inlined: 0,
        exchange: None,
        print_formats: Vec::new(),
    };
    let has_addresses = !module.has_logical_pointers();
    let is_provided = |operation: &Operation| match operation.op.category() {
        Category::Image => has_addresses,
        _ => Overload::of(operation).is_some() || counterpart(operation.op).is_some(),
    };
    for id in module.functions.keys() {
        if module.functions[id].instructions.values().any(|it| is_provided(&it.operation)) {
            linker.inlined = 0;
            rewrite_function(module, id, &mut linker);
        }
    }
    linker.print_formats
}

/// How many instructions a math function takes for each component. This writes the function to find
/// out. Gives `None` for any other instruction.
pub fn scalar_size(types: &Types, function: &Function, instruction: Value) -> Option<u32> {
    let operation = &function[instruction];
    let called =
        counterpart(operation.op).or_else(|| match Overload::of(operation)?.identity()? {
            Identity::Standard(called) => Some(called),
            _ => None,
        })?;
    let operands = function.operands(instruction).iter();
    let scalars = operands.map(|&operand| types.component_type(function[operand].ty));
    let scalars: Vec<Type> = scalars.filter(|ty| ty.is_scalar()).collect();
    scalars.first().filter(|first| first.is_float())?;
    let mut module = Module::default();
    let mut builder = Builder::new(&mut module, Function::default());
    let parameters: Values = scalars.iter().map(|&ty| builder.parameter(ty)).collect();
    with_terms(&mut builder, &parameters, |terms| math::build(called, terms))?;
    let made = builder.function.instructions.values().map(|it| it.operation.op);
    Some(made.filter(|&op| !op.is_constant() && op != Op::Parameter).count() as u32)
}

/// The function of the library that serves for an operation which LLVM cannot generate.
fn counterpart(op: Op) -> Option<Std> {
    Some(match op {
        Op::InverseSquareRoot => Std::native_rsqrt,
        Op::Tan => Std::tan,
        Op::Asin => Std::asin,
        Op::Acos => Std::acos,
        Op::Atan => Std::atan,
        Op::Atan2 => Std::atan2,
        Op::Sinh => Std::sinh,
        Op::Cosh => Std::cosh,
        Op::Tanh => Std::tanh,
        _ => return None,
    })
}

/// A function of scalars that has been inlined at least once.
struct Routine {
    size: usize,
    /// The copy that is called, once a caller has spent its budget.
    function: Option<FunctionId>,
}

struct Linker {
    machine: Machine,
    routines: FxHashMap<(Std, Type), Routine>,
    /// How much of the budget the function at hand has spent.
    inlined: usize,
    /// The LDS through which the waves of a group exchange values.
    exchange: Option<Global>,
    print_formats: Vec<String>,
}

impl Rewrite for Linker {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        let operands = copier.operands(builder, instruction);
        if let Some(function) = counterpart(operation.op) {
            return self.math(builder, function, &operation, &operands);
        } else if operation.op.category() == Category::Image {
            return images::measure(builder, &operation, &operands);
        }
        let overload = Overload::of(&operation)?;
        let ty = operation.ty;
        match (overload.identity()?, overload.group()) {
            (Identity::Standard(Std::printf), _) => {
                let argument = self.machine.print_buffer_argument;
                print::build(builder, &mut self.print_formats, argument, &operands)
            }
            (Identity::Standard(function), _) => {
                integers::build(builder, function, overload.number(), &operands)
                    .or_else(|| {
                        conversions::access_halves(builder, function, overload, ty, &operands)
                    })
                    .or_else(|| geometry::build(builder, function, &operands))
                    .or_else(|| self.math(builder, function, &operation, &operands))
            }
            (Identity::Conversion(conversion), _) => {
                Some(conversions::convert(builder, conversion, operands[0]))
            }
            (Identity::Core(Core::GroupAsyncCopy), _) => {
                Some(memory::copy(builder, overload, &operands))
            }
            (identity, Some(Scope::Workgroup)) => {
                groups::build(builder, &mut self.exchange, identity, &operands)
            }
            (Identity::Core(op), None) => integers::bit_field(builder, op, &operands)
                .or_else(|| memory::generic_pointer(builder, op, ty, &operands))
                .or_else(|| images::build(builder, self.machine.images, op, ty, &operands)),
            _ => None,
        }
    }
}

impl Linker {
    /// Applies a function of floats to each component. A last operand that is a pointer takes the
    /// second result.
    fn math(
        &mut self,
        builder: &mut Builder,
        function: Std,
        operation: &Operation,
        operands: &[Value],
    ) -> Option<Value> {
        if function == Std::prefetch {
            return operands.first().copied();
        }
        let is_pointer =
            |&&last: &&Value| builder.module.types.space(builder.type_of(last)).is_some();
        let address = operands.last().filter(is_pointer).copied();
        let numbers = &operands[..operands.len() - usize::from(address.is_some())];
        let may_approximate = operation.flags.contains(Flags::ALLOW_APPROXIMATION);
        let mut results = [Values::new(), Values::new()];
        for component in 0..builder.module.types.components(operation.ty) {
            let scalars: Values =
                numbers.iter().map(|&number| builder.extract(number, component)).collect();
            let is_single = builder.type_of(scalars[0]) == Type::F32;
            let function =
                if may_approximate && is_single { math::relaxed(function) } else { function };
            let values = self.scalar(builder, function, &scalars, address.is_none())?;
            results.iter_mut().zip(values).for_each(|(all, value)| all.push(value));
        }
        if let Some(address) = address {
            let second = builder.vector(&results[1]);
            builder.store(address, second);
        }
        Some(builder.vector(&results[0]))
    }

    fn scalar(
        &mut self,
        builder: &mut Builder,
        function: Std,
        arguments: &[Value],
        may_call: bool,
    ) -> Option<Values> {
        let ty = builder.type_of(arguments[0]);
        let is_spent = may_call && self.inlined > INLINE_BUDGET;
        if let Some(routine) =
            self.routines.get_mut(&(function, ty)).filter(|it| is_spent && it.size >= LARGE)
        {
            let types: Vec<Type> =
                arguments.iter().map(|&argument| builder.type_of(argument)).collect();
            let callee =
                *routine.function.get_or_insert_with(|| define(builder.module, function, &types));
            let call = Operation::new(Op::Call, ty).with_callee(callee);
            return Some(Values::from_slice(&[builder.instruction(call, arguments)]));
        }
        let before = builder.function.instructions.len();
        let results = with_terms(builder, arguments, |terms| math::build(function, terms))?;
        let size = builder.function.instructions.len() - before;
        self.routines.entry((function, ty)).or_insert(Routine { size, function: None });
        self.inlined += if size >= LARGE { size } else { 0 };
        Some(results)
    }
}

/// Makes a function that is never inlined. Each large function returns the type of its first
/// parameter.
fn define(module: &mut Module, function: Std, parameters: &[Type]) -> FunctionId {
    let mut builder = Builder::new(module, Function::new(format!("{function:?}"), parameters[0]));
    builder.function.inline = Some(false);
    let parameters: Values = parameters.iter().map(|&ty| builder.parameter(ty)).collect();
    let results = with_terms(&mut builder, &parameters, |terms| math::build(function, terms));
    builder.emit(Op::Return, Type::VOID, &results.expect("it has been inlined before"));
    let defined = builder.finish();
    module.functions.push(defined)
}

/// Makes a value from the same component of each operand in turn.
pub fn each_component(
    builder: &mut Builder,
    operands: &[Value],
    mut make: impl FnMut(&mut Builder, &[Value]) -> Value,
) -> Value {
    let count = builder.module.types.components(builder.type_of(operands[0]));
    let components = (0..count).map(|index| {
        let scalars: Values =
            operands.iter().map(|&operand| builder.extract(operand, index)).collect();
        make(builder, &scalars)
    });
    let components: Values = components.collect();
    builder.vector(&components)
}
