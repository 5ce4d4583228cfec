//! Compiles a module: finds what each function needs, and takes callees before their callers.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, FunctionId, Global, GlobalKind, Linkage, Module, Op, Operation, Region,
};
use lanec_source::Diagnostic;

use crate::isa::Register;
use crate::mir::{Clobbers, Function};
use crate::select::{most_argument_registers, select, stem};
use crate::{Kernel, Routine, Settings, Symbol, Usage, allocate, lacks, pipeline, prepare};

const MOST_LDS_BYTES: u32 = 1 << 16;
/// The size of a wave's scratch is a field of 15 bits, in units of 256 bytes.
const MOST_SCRATCH_BYTES: u32 = ((1 << 15) - 1) * 256 / 32;
/// A called function leaves this many vector registers for what its callers keep in inactive lanes.
const CALLER_MARGIN: u32 = 16;
const INITIAL_SCALARS: u32 = 16;

/// What the machine puts in a kernel's registers, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// The address of the packet that asked for the dispatch.
    Packet,
    /// The address of the arguments. A called function is given that of the hidden ones.
    Arguments,
    GroupId(u32),
    /// Ten bits for each axis.
    LocalIds,
}

impl Input {
    /// The input that an intrinsic reads, and the axis.
    pub(crate) fn of_intrinsic(stem: &str) -> Option<(Input, u32)> {
        let (name, last) = stem.strip_prefix("amdgcn.")?.rsplit_once('.')?;
        let axis = || ["x", "y", "z"].iter().position(|&axis| axis == last).map(|axis| axis as u32);
        Some(match name {
            "dispatch" if last == "ptr" => (Input::Packet, 0),
            "kernarg.segment" | "implicitarg" => (Input::Arguments, 0),
            "workgroup.id" => (Input::GroupId(axis()?), 0),
            "workitem.id" => (Input::LocalIds, axis()?),
            _ => return None,
        })
    }

    pub(crate) fn words(self) -> usize {
        if self <= Input::Arguments { 2 } else { 1 }
    }
}

/// What a function uses, itself or through its callees.
#[derive(Clone, Default)]
struct Needs {
    inputs: BTreeSet<Input>,
    local_axes: u32,
    reads_hidden_arguments: bool,
    variables_in_lds: BTreeSet<Global>,
    /// Only the direct ones.
    callees: BTreeSet<FunctionId>,
}

/// One function, as a kernel or as a callee.
#[derive(Clone)]
pub(crate) struct Unit<'a> {
    pub(crate) function: FunctionId,
    pub(crate) kernel: Option<&'a Kernel>,
    pub(crate) inputs: Vec<Input>,
    /// One for each word of the inputs.
    pub(crate) input_registers: Vec<Register>,
    pub(crate) local_axes: u32,
    pub(crate) lds_addresses: BTreeMap<Global, u32>,
    /// Where its frame starts in scratch.
    pub(crate) frame_start: u32,
}

#[derive(Clone)]
struct Callee<'a> {
    unit: Unit<'a>,
    clobbers: Clobbers,
    usage: Usage,
}

pub(crate) struct Context<'a> {
    pub(crate) module: &'a Module,
    pub(crate) settings: &'a Settings,
    pub(crate) has_whole_wave_values: bool,
    stems: Vec<&'a str>,
    callees: SecondaryMap<FunctionId, Option<Callee<'a>>>,
}

impl<'a> Context<'a> {
    /// The name of an intrinsic, without its types.
    pub(crate) fn stem(&self, intrinsic: &Operation) -> &'a str {
        self.stems[intrinsic.text() as usize]
    }

    fn compiled(&self, callee: FunctionId) -> &Callee<'a> {
        self.callees[callee].as_ref().expect("a callee is compiled before its callers")
    }

    pub(crate) fn callee(&self, callee: FunctionId) -> &Unit<'a> {
        &self.compiled(callee).unit
    }

    pub(crate) fn clobbers(&self, symbol: Symbol) -> Clobbers {
        match symbol {
            Symbol::Function(callee) => self.compiled(callee).clobbers,
            Symbol::Global(_) => Clobbers::default(),
        }
    }
}

/// Gives the called functions, and then the kernels in order. The module is changed on the way.
pub fn compile(
    module: &mut Module,
    kernels: &[Kernel],
    settings: &Settings,
) -> Result<Vec<Routine>, Vec<Diagnostic>> {
    let order = callees_first(module, kernels)?;
    prepare::prepare(module, &order);
    let stems: Vec<&str> = module.strings.iter().map(|name| stem(name)).collect();
    let has_whole_wave_values = stems.contains(&"amdgcn.set.inactive");
    let context =
        Context { module, settings, has_whole_wave_values, stems, callees: SecondaryMap::new() };
    let mut needs = SecondaryMap::new();
    order.iter().for_each(|&id| needs[id] = needs_of(&context, id, &needs));

    let called: BTreeSet<FunctionId> =
        order.iter().flat_map(|&id| &needs[id].callees).copied().collect();
    let passed = called.iter().map(|&id| most_argument_registers(module, &module.functions[id]));
    // A callee has one address for a variable, whichever kernel calls it.
    let shared_lds = called.iter().flat_map(|&id| &needs[id].variables_in_lds).copied().collect();
    let mut program = Program {
        first_unpassed_register: passed.max().unwrap_or(1),
        context,
        needs,
        shared_lds,
        kernels,
    };
    let mut routines = Vec::new();
    for id in order.into_iter().filter(|id| called.contains(id)) {
        routines.push(program.compile(id, None)?);
    }
    for (index, kernel) in kernels.iter().enumerate() {
        routines.push(program.compile(kernel.function, Some(index))?);
    }
    Ok(routines)
}

/// All the functions that the kernels reach.
fn callees_first(module: &Module, kernels: &[Kernel]) -> Result<Vec<FunctionId>, Vec<Diagnostic>> {
    let mut order = Vec::new();
    let mut is_done = SecondaryMap::<FunctionId, Option<bool>>::new();
    // Each function comes up twice: to be entered, and once all that it calls is done.
    let mut stack: Vec<_> = kernels.iter().rev().map(|kernel| (kernel.function, false)).collect();
    while let Some((id, is_leaving)) = stack.pop() {
        let function = &module.functions[id];
        let refuse = |what: String| Err(vec![lacks(function.span, what)]);
        match is_done[id] {
            _ if is_leaving => {
                is_done[id] = Some(true);
                order.push(id);
            }
            Some(true) => {}
            Some(false) => return refuse(format!("`{}`, which calls itself", function.name)),
            None if function.linkage == Linkage::Imported => {
                return refuse(format!("a call of `{}`, which is not defined here", function.name));
            }
            None => {
                is_done[id] = Some(false);
                stack.push((id, true));
                function.walk(Region::BODY, &mut |value| {
                    stack.extend(
                        (function[value].op == Op::Call).then(|| (function[value].callee(), false)),
                    );
                });
            }
        }
    }
    Ok(order)
}

fn needs_of(context: &Context, id: FunctionId, known: &SecondaryMap<FunctionId, Needs>) -> Needs {
    let function = &context.module.functions[id];
    let mut needs = Needs { local_axes: 1, ..Needs::default() };
    function.walk(Region::BODY, &mut |value| {
        for &operand in
            function.operands(value).iter().filter(|&&it| function[it].op == Op::Address)
        {
            let global = function[operand].global();
            if context.module.globals[global].kind.space() == Some(AddressSpace::Workgroup) {
                needs.variables_in_lds.insert(global);
            }
        }
        let operation = &function[value];
        if operation.op == Op::Intrinsic
            && let Some((input, axis)) = Input::of_intrinsic(context.stem(operation))
        {
            needs.inputs.insert(input);
            needs.local_axes = needs.local_axes.max(axis + 1);
            needs.reads_hidden_arguments |= context.stem(operation).contains("implicitarg");
        } else if operation.op == Op::Call && needs.callees.insert(operation.callee()) {
            let theirs = &known[operation.callee()];
            needs.inputs.extend(&theirs.inputs);
            needs.local_axes = needs.local_axes.max(theirs.local_axes);
            needs.reads_hidden_arguments |= theirs.reads_hidden_arguments;
            needs.variables_in_lds.extend(&theirs.variables_in_lds);
        }
    });
    needs
}

struct Program<'a> {
    context: Context<'a>,
    kernels: &'a [Kernel],
    needs: SecondaryMap<FunctionId, Needs>,
    shared_lds: BTreeSet<Global>,
    first_unpassed_register: u32,
}

impl<'a> Program<'a> {
    fn compile(
        &mut self,
        id: FunctionId,
        kernel: Option<usize>,
    ) -> Result<Routine, Vec<Diagnostic>> {
        let source = &self.context.module.functions[id];
        let too_large = |what: String| {
            vec![Diagnostic::error(source.span, format!("`{}` needs {what}", source.name))]
        };
        let (unit, mut usage) = self.plan(id, kernel.map(|index| &self.kernels[index]));
        if usage.lds_bytes > MOST_LDS_BYTES {
            return Err(too_large(format!(
                "{} bytes of LDS, and a group has {MOST_LDS_BYTES}",
                usage.lds_bytes
            )));
        }
        let mut body = select(&self.context, &unit)?;
        let (settings, most_vectors) = self.budgets(unit.kernel);
        let has_room = |body: &Function| body.scratch_bytes <= MOST_SCRATCH_BYTES;
        let allocation = has_room(&body)
            .then(|| pipeline::run(&mut body, self.context.settings.processor, &settings));
        if !has_room(&body) {
            return Err(too_large(format!(
                "more than the {MOST_SCRATCH_BYTES} bytes of scratch that a lane has"
            )));
        }
        let Some(allocation) = allocation.flatten().filter(|it| it.used.vectors <= most_vectors)
        else {
            return Err(vec![lacks(
                source.span,
                format_args!("`{}` with {most_vectors} vector registers", source.name),
            )]);
        };
        let mut operands =
            body.blocks.values().flat_map(|block| &block.instructions).flat_map(|it| it.operands());
        let uses_spares = operands
            .any(|operand| operand.register().is_some_and(|it| Register::SPARE.contains(&it)));
        let scalars = if uses_spares { Register::VCC.index() } else { allocation.used.scalars };
        usage.vector_registers = allocation.used.vectors.max(1);
        usage.scalar_registers = usage.scalar_registers.max(scalars + 2);
        usage.spilled_vectors += allocation.spilled_vectors;
        usage.spilled_scalars += allocation.spilled_scalars;
        usage.scratch_bytes = body.scratch_bytes;
        if kernel.is_none() {
            self.context.callees[id] =
                Some(Callee { unit, clobbers: allocation.used, usage: usage.clone() });
        }
        Ok(Routine { function: id, kernel, usage, body })
    }

    /// Places a function's inputs, its LDS and its frame.
    fn plan(&self, id: FunctionId, kernel: Option<&'a Kernel>) -> (Unit<'a>, Usage) {
        let needs = &self.needs[id];
        let mut inputs = needs.inputs.clone();
        if let Some(kernel) = kernel {
            // The first group ID is always given, as LLVM has it.
            inputs.insert(Input::GroupId(0));
            inputs.extend((!kernel.parameter_offsets.is_empty()).then_some(Input::Arguments));
        }
        let inputs: Vec<Input> = inputs.into_iter().collect();
        let count = |is_counted: fn(&Input) -> bool| {
            inputs.iter().copied().filter(is_counted).map(Input::words).sum::<usize>() as u32
        };
        let addresses = count(|input| *input <= Input::Arguments);
        let group_ids = count(|input| matches!(input, Input::GroupId(_)));
        let first_address = if kernel.is_some() { 0 } else { 2 };
        let user_registers =
            match kernel.is_some() && self.context.settings.processor.needs_16_initial_scalars {
                true => INITIAL_SCALARS - group_ids,
                false => first_address + addresses,
            };
        let scalars = (first_address..first_address + addresses)
            .chain(user_registers..user_registers + group_ids);
        let local_ids = inputs.contains(&Input::LocalIds).then_some(Register::vector(0));
        let (lds_addresses, lds_bytes) = self.place_in_lds(&needs.variables_in_lds);
        let callees = || needs.callees.iter().map(|&callee| &self.context.compiled(callee).usage);
        let usage = Usage {
            scalar_registers: callees().map(|it| it.scalar_registers).max().unwrap_or(0),
            spilled_vectors: callees().map(|it| it.spilled_vectors).max().unwrap_or(0),
            spilled_scalars: callees().map(|it| it.spilled_scalars).max().unwrap_or(0),
            lds_bytes,
            inputs: inputs.clone(),
            reads_hidden_arguments: needs.reads_hidden_arguments,
            local_axes: needs.local_axes,
            user_registers,
            ..Usage::default()
        };
        let unit = Unit {
            function: id,
            kernel,
            input_registers: scalars.map(Register::scalar).chain(local_ids).collect(),
            inputs,
            local_axes: needs.local_axes,
            lds_addresses,
            frame_start: callees().map(|it| it.scratch_bytes).max().unwrap_or(0),
        };
        (unit, usage)
    }

    /// Gives the variables' addresses, and where the last one ends.
    fn place_in_lds(&self, variables: &BTreeSet<Global>) -> (BTreeMap<Global, u32>, u32) {
        let module = self.context.module;
        let shared = self.shared_lds.iter().filter(|_| !self.shared_lds.is_disjoint(variables));
        let mut end = 0u64;
        let addresses = shared.chain(variables.difference(&self.shared_lds)).map(|&global| {
            let data = &module.globals[global];
            let stated =
                if let GlobalKind::Variable { alignment, .. } = data.kind { alignment } else { 0 };
            let start = end.next_multiple_of(stated.max(module.types.alignment(data.ty)).into());
            end = start + module.types.padded_size(data.ty) as u64;
            (global, start as u32)
        });
        (addresses.collect(), end.try_into().unwrap_or(u32::MAX))
    }

    /// The registers that a function should stay within, and the vector registers that it must. A
    /// callee must suit every kernel.
    fn budgets(&self, kernel: Option<&Kernel>) -> (allocate::Settings, u32) {
        let Settings { processor, is_in_cu_mode, .. } = self.context.settings;
        let mut settings = allocate::Settings {
            scalar_budget: u32::MAX,
            vector_budget: u32::MAX,
            first_unpassed_register: self.first_unpassed_register,
        };
        let mut most = u32::MAX;
        for each in kernel.map_or(self.kernels, std::slice::from_ref) {
            let limits = &each.limits;
            most = most.min(
                processor.registers_for_group(each.group_limit, if *is_in_cu_mode { 2 } else { 4 }),
            );
            let for_waves = limits.waves.map(|(least, _)| processor.registers_for_waves(least));
            let wishes =
                [limits.vector_registers, for_waves].into_iter().flatten().filter(|&it| it > 0);
            settings.vector_budget = wishes.fold(settings.vector_budget, u32::min);
            settings.scalar_budget = limits
                .scalar_registers
                .into_iter()
                .filter(|&it| it > 0)
                .fold(settings.scalar_budget, u32::min);
        }
        let margin = if kernel.is_some() { 0 } else { CALLER_MARGIN };
        settings.vector_budget = settings.vector_budget.min(most - margin);
        (settings, most)
    }
}
