//! Inlines calls, and removes the functions that no root reaches any more.
//!
//! ```text
//! function @f(%x) { if %c { return 0 } { }; return %x }
//! %y = call<@f> %a                    =>    %y = block { if %c { exit 0 } { }; exit %a }
//! ```
//!
//! Sizes are worked out on the call graph first, so that too much growth is refused before any of
//! it happens. Each function that stays is then expanded from the top, which copies every
//! instruction once.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lanec_ir::{
    AddressSpace, Builder, Construct, Copier, Function, FunctionId, Linkage, Module, Op, Region,
    Rewrite, Traits, Types, Value,
};
use lanec_source::{Diagnostic, Span};

use crate::{Options, limits};

/// The size up to which a function with several callers is inlined where calls may stay.
const SMALL_FUNCTION: u64 = 120;
/// The same in machine instructions, for a target that can tell them. There a call costs much, since
/// the caller must assume that the callee needs many registers.
const SMALL_MACHINE_FUNCTION: u64 = 400;
/// A larger function is inlined too, if all its further copies together stay within this.
const AFFORDABLE_GROWTH: u64 = 4000;

struct Call {
    callee: FunctionId,
    nesting: u32,
    span: Span,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Open,
    Done,
}

#[derive(Clone, Copy, Default)]
struct Node {
    visit: Visit,
    callers: u32,
    size: u64,
    /// The size in machine instructions, if the target can tell it.
    machine_size: u64,

    nesting: u32,
    is_inlined: bool,
    is_kept: bool,
}

struct CallGraph {
    nodes: SecondaryMap<FunctionId, Node>,
    calls: PrimaryMap<FunctionId, Vec<Call>>,
    /// The functions that the roots reach, each after its callees.
    order: Vec<FunctionId>,
    has_precise: bool,
}

pub(crate) fn lower_calls(module: &mut Module, options: &Options) -> Result<(), Box<Diagnostic>> {
    let mut roots: Vec<FunctionId> = entry_functions(module).map(|function| *function).collect();
    roots.extend(
        module.functions.keys().filter(|&id| module.functions[id].linkage == Linkage::Exported),
    );
    roots.sort_unstable();
    let has_calls = |function: &Function| {
        function.instructions.values().any(|each| each.operation.op == Op::Call)
    };
    if module
        .functions
        .iter()
        .all(|(id, function)| roots.binary_search(&id).is_ok() && !has_calls(function))
    {
        return Ok(());
    }
    let mut graph = CallGraph::new(module, &roots)?;
    graph.choose_inlining(module, options)?;
    roots.iter().for_each(|&root| graph.nodes[root].is_kept = true);
    for call in graph.order.iter().flat_map(|&caller| &graph.calls[caller]) {
        graph.nodes[call.callee].is_kept |= !graph.nodes[call.callee].is_inlined;
    }

    let mut sources = std::mem::take(&mut module.functions);
    let kept: Vec<FunctionId> = sources.keys().filter(|&id| graph.nodes[id].is_kept).collect();
    let mut new_ids = SecondaryMap::new();
    kept.iter().zip(0..).for_each(|(&id, index)| new_ids[id] = index);
    let expand = |&id: &FunctionId| {
        let inliner =
            Inliner { sources: &sources, nodes: &graph.nodes, new_ids: &new_ids, return_to: None };
        graph.calls[id]
            .iter()
            .any(|call| graph.nodes[call.callee].is_inlined)
            .then(|| inliner.expand(module, &sources[id]))
    };
    let expanded: Vec<Option<Function>> = kept.iter().map(expand).collect();
    for (id, function) in kept.into_iter().zip(expanded) {
        module.functions.push(
            function.unwrap_or_else(|| renumbered(std::mem::take(&mut sources[id]), &new_ids)),
        );
    }
    entry_functions(module)
        .for_each(|function| *function = FunctionId::from_u32(new_ids[*function]));
    Ok(())
}

fn renumbered(mut function: Function, new_ids: &SecondaryMap<FunctionId, u32>) -> Function {
    for operation in
        function.instructions.values_mut().map(|instruction| &mut instruction.operation)
    {
        if operation.op == Op::Call {
            *operation = operation.with_callee(FunctionId::from_u32(new_ids[operation.callee()]));
        }
    }
    function
}

/// The functions that the pipeline itself runs.
pub(crate) fn entry_functions(module: &mut Module) -> impl Iterator<Item = &mut FunctionId> {
    let entries = module.entry_points.iter_mut();
    entries.flat_map(|entry| {
        std::iter::once(&mut entry.function).chain(&mut entry.modes.patch_function)
    })
}

impl CallGraph {
    fn new(module: &Module, roots: &[FunctionId]) -> Result<CallGraph, Box<Diagnostic>> {
        let calls = module.functions.keys().map(|_| Vec::new()).collect();
        let mut graph =
            CallGraph { nodes: SecondaryMap::new(), calls, order: Vec::new(), has_precise: false };
        // Each open function, with how many of its calls have been followed.
        let mut open: Vec<(FunctionId, usize)> = roots.iter().map(|&root| (root, 0)).collect();
        while let Some((caller, followed)) = open.pop() {
            match graph.nodes[caller].visit {
                Visit::Done => continue,
                Visit::NotYet => graph.measure(&module.functions[caller], caller, Region::BODY, 0),
                Visit::Open => {}
            }
            let Some(call) = graph.calls[caller].get(followed) else {
                graph.nodes[caller].visit = Visit::Done;
                graph.order.push(caller);
                continue;
            };
            graph.nodes[caller].visit = Visit::Open;
            graph.nodes[call.callee].callers += 1;
            if graph.nodes[call.callee].visit == Visit::Open {
                let callee = &module.functions[call.callee];
                let message =
                    format!("recursion is not allowed: this call leads back to `{}`", callee.name);
                return Err(Diagnostic::error(call.span, message)
                    .with_label(callee.span, "the function that recurs")
                    .into());
            }
            open.extend([(caller, followed + 1), (call.callee, 0)]);
        }
        Ok(graph)
    }

    fn measure(&mut self, function: &Function, id: FunctionId, region: Region, nesting: u32) {
        self.nodes[id].size += function[region].instructions.len() as u64;
        self.nodes[id].nesting = self.nodes[id].nesting.max(nesting);
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            self.has_precise |= operation.op == Op::Precise;
            if operation.op == Op::Call {
                self.calls[id].push(Call {
                    callee: operation.callee(),
                    nesting,
                    span: function.span_of(instruction),
                });
            } else if operation.op.has(Traits::CONSTRUCT) {
                for &inner in &function[operation.construct()].regions {
                    self.measure(function, id, inner, nesting + 1);
                }
            }
        }
    }

    fn choose_inlining(
        &mut self,
        module: &mut Module,
        options: &Options,
    ) -> Result<(), Box<Diagnostic>> {
        let target = options.target;
        let has_calls =
            if module.has_logical_pointers() { target.shading.has_calls } else { target.has_calls };
        for &id in &self.order {
            let function = &module.functions[id];
            let mut node = self.nodes[id];
            if let Some(size_of) = options.target.machine_size {
                function.walk(Region::BODY, &mut |each| {
                    node.machine_size += u64::from(size_of(&module.types, function, each));
                });
            }
            for call in &self.calls[id] {
                let callee = self.nodes[call.callee];
                if callee.is_inlined {
                    node.size += callee.size;
                    node.machine_size += callee.machine_size;
                    node.nesting = node.nesting.max(call.nesting + 1 + callee.nesting);
                    check_limits(function, &node, call.span)?;
                }
            }
            let mut signature = function
                .parameters()
                .iter()
                .map(|&each| function[each].ty)
                .chain([function.result]);
            // `Precise` reaches back through calls only if they are gone.
            let is_needed =
                !has_calls || self.has_precise || signature.any(|ty| module.types.holds_handle(ty));
            let is_only_copy = node.callers == 1 && function.linkage == Linkage::Internal;
            let is_moderate = node.size <= limits::INLINED_INSTRUCTIONS / 64
                && node.nesting <= limits::INLINED_NESTING / 2;
            let makes_machine_code = options.target.machine_size.is_some();
            let is_cheap = match makes_machine_code {
                true => is_cheaper_inline(&module.types, function, &node),
                false => node.size <= SMALL_FUNCTION,
            };
            let pays = options.level > 0 && is_moderate && (is_cheap || is_only_copy);
            node.is_inlined = function.linkage != Linkage::Imported
                && (is_needed || function.inline.unwrap_or(pays));
            self.nodes[id] = node;
            // The code generator inlines whatever it is not told to keep.
            if makes_machine_code
                && options.level > 0
                && !is_cheap
                && !is_only_copy
                && node.callers > 0
            {
                module.functions[id].inline.get_or_insert(false);
            }
        }
        Ok(())
    }
}

fn is_cheaper_inline(types: &Types, function: &Function, node: &Node) -> bool {
    let growth = node.machine_size * u64::from(node.callers.saturating_sub(1));
    // A local whose address goes to a call must live in scratch memory, so more is gained there.
    let may_take_a_local = function.parameters().iter().any(|&each| {
        matches!(
            types.space(function[each].ty),
            Some(AddressSpace::Function | AddressSpace::Generic)
        )
    });
    let affordable = if may_take_a_local { 4 * AFFORDABLE_GROWTH } else { AFFORDABLE_GROWTH };
    node.machine_size <= SMALL_MACHINE_FUNCTION || growth <= affordable
}

fn check_limits(function: &Function, node: &Node, call: Span) -> Result<(), Box<Diagnostic>> {
    let limit = if node.size > limits::INLINED_INSTRUCTIONS {
        format!("{} instructions", limits::INLINED_INSTRUCTIONS)
    } else if node.nesting > limits::INLINED_NESTING {
        format!("{} nested calls and statements", limits::INLINED_NESTING)
    } else {
        return Ok(());
    };
    Err(Diagnostic::limit(
        call,
        format!("inlining this call takes `{}` past the limit of {limit}", function.name),
    )
    .into())
}

#[derive(Clone, Copy)]
struct Inliner<'a> {
    sources: &'a PrimaryMap<FunctionId, Function>,
    nodes: &'a SecondaryMap<FunctionId, Node>,
    new_ids: &'a SecondaryMap<FunctionId, u32>,
    /// The block that stands for the function being inlined.
    return_to: Option<Construct>,
}

impl Inliner<'_> {
    fn expand(mut self, module: &mut Module, source: &Function) -> Function {
        Copier::new(source).function(module, &mut self)
    }
}

impl Rewrite for Inliner<'_> {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        if operation.op == Op::Return {
            let block = self.return_to?;
            let results = copier.operands(builder, instruction);
            builder.exit(block, &results);
            return Some(instruction);
        }
        if operation.op != Op::Call {
            return None;
        }
        let callee = operation.callee();
        let arguments = copier.operands(builder, instruction);
        if !self.nodes[callee].is_inlined {
            return Some(builder.instruction(
                operation.with_callee(FunctionId::from_u32(self.new_ids[callee])),
                &arguments,
            ));
        }
        let mut body = Copier::inlining(&self.sources[callee], builder);
        body.set_all(body.source.parameters(), &arguments);
        let return_to = Some(builder.begin_block());
        body.region(builder, Region::BODY, &mut Inliner { return_to, ..*self });
        Some(builder.end().first().copied().unwrap_or(instruction))
    }
}
