//! Copies code through a [`Builder`], with a pass deciding what becomes of each instruction.
//!
//! Whatever the pass does, the copy has its constants folded, its equal values shared, the branches
//! that constants decide taken, and its unreachable code dropped.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::debug::Inlining;
use crate::{
    Builder, Construct, Function, FunctionId, Held, InlinedCallData, Linkage, Module, Op, Record,
    Region, Site, Value, Values, Variable,
};

pub trait Rewrite {
    /// Makes the code that replaces `instruction`, and gives the value that stands for it.
    /// `None` asks for [`Copier::copy`]. For an instruction without a value, any value will do.
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value>;

    /// The builder's variables from outside a source loop that this pass may write inside it.
    fn written_in(&mut self, _source_loop: Construct) -> Vec<Variable> {
        Vec::new()
    }

    /// Carries over what a debug record says. A pass needs its own only if it replaces a value by
    /// one that is not equal.
    fn record(&mut self, copier: &mut Copier, builder: &mut Builder, record: Record) {
        copier.copy_record(builder, record, &|_, _| true);
    }

    /// Whether jumps are to carry the components of each vector apart.
    fn splits_vectors(&self) -> bool {
        false
    }
}

impl<F: FnMut(&mut Copier, &mut Builder, Value) -> Option<Value>> Rewrite for F {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        self(copier, builder, instruction)
    }
}

/// Replaces a function by its copy. While the pass runs, the module holds an empty function in its
/// place.
pub fn rewrite_function(module: &mut Module, function: FunctionId, pass: &mut dyn Rewrite) {
    if module.functions[function].linkage == Linkage::Imported {
        return;
    }
    let source = std::mem::take(&mut module.functions[function]);
    let copy = Copier::new(&source).function(module, pass);
    module.functions[function] = copy;
}

pub struct Copier<'s> {
    pub source: &'s Function,
    values: SecondaryMap<Value, PackedOption<Value>>,
    /// The construct of the copy to which jumps to each source construct go.
    pub constructs: SecondaryMap<Construct, PackedOption<Construct>>,
    inlining: Option<Inlining>,
}

impl<'s> Copier<'s> {
    pub fn new(source: &'s Function) -> Self {
        let (mut values, mut constructs) = (SecondaryMap::new(), SecondaryMap::new());
        values.resize(source.instructions.len());
        constructs.resize(source.constructs.len());
        Copier { source, values, constructs, inlining: None }
    }

    /// Starts on the copy of a callee that replaces the call at which the builder stands.
    pub fn inlining(callee: &'s Function, builder: &mut Builder) -> Self {
        let both = builder.module.debug.as_mut().zip(builder.function.debug.as_ref());
        let call = both.map(|(info, debug)| {
            info.calls.push(InlinedCallData { span: builder.span, caller: debug.latest_site() })
        });
        Copier { inlining: call.map(Inlining::new), ..Copier::new(callee) }
    }

    /// Copies the whole source function.
    pub fn function(mut self, module: &mut Module, pass: &mut dyn Rewrite) -> Function {
        let source = self.source;
        let mut function = source.emptied();
        if pass.splits_vectors() {
            function.reserve(2 * source.instructions.len());
        }
        let mut builder = Builder::new(module, function);
        for &parameter in source.parameters() {
            let copy = builder.parameter(source[parameter].ty);
            builder.function[copy] = source[parameter];
            self.set(parameter, copy);
        }
        self.region(&mut builder, Region::BODY, pass);
        builder.finish()
    }

    pub fn set(&mut self, source: Value, copy: Value) {
        self.values[source] = copy.into();
    }

    pub fn set_all(&mut self, sources: &[Value], copies: &[Value]) {
        sources.iter().zip(copies).for_each(|(&source, &copy)| self.set(source, copy));
    }

    /// Like [`Copier::set_all`], where the copies may be the components of vectors that were split.
    fn receive(&mut self, builder: &mut Builder, parameters: &[Value], mut copies: &[Value]) {
        if copies.len() <= parameters.len() {
            return self.set_all(parameters, copies);
        }
        for &parameter in parameters {
            let count = split_count(builder, self.source[parameter].ty);
            let own;
            (own, copies) = copies.split_at(count as usize);
            self.set(parameter, builder.vector(own));
        }
    }

    /// What stands for a source value, if it has been copied.
    pub fn copy_of(&self, source: Value) -> Option<Value> {
        self.values[source].expand()
    }

    /// What stands for a source value. Floating values are copied when first asked for.
    #[inline]
    pub fn get(&mut self, builder: &mut Builder, source: Value) -> Value {
        self.copy_of(source).unwrap_or_else(|| self.copy_floating(builder, source))
    }

    #[cold]
    fn copy_floating(&mut self, builder: &mut Builder, source: Value) -> Value {
        debug_assert!(
            self.source[source].op.has(crate::Traits::FLOATING),
            "{source} has not been copied"
        );
        let operands = self.operands(builder, source);
        let copy = builder.instruction(self.source[source], &operands);
        self.set(source, copy);
        copy
    }

    /// What stands for each operand of a source instruction.
    pub fn operands(&mut self, builder: &mut Builder, instruction: Value) -> Values {
        let sources = self.source.operands(instruction);
        // Most lists are short, and are built where the result will lie, with no call of `memcpy`.
        if sources.len() > 4 {
            return sources.iter().map(|&source| self.get(builder, source)).collect();
        }
        let mut copies = [instruction; 4];
        for (copy, &source) in copies.iter_mut().zip(sources) {
            *copy = self.get(builder, source);
        }
        Values::from_buf_and_len(copies, sources.len())
    }

    /// Copies a region's instructions to where the builder stands. Its parameters must have been
    /// set.
    pub fn region(&mut self, builder: &mut Builder, region: Region, pass: &mut dyn Rewrite) {
        self.instructions(builder, &self.source[region].instructions, pass);
    }

    pub fn instructions(
        &mut self,
        builder: &mut Builder,
        instructions: &[Value],
        pass: &mut dyn Rewrite,
    ) {
        let source = self.source;
        let records = source.records(instructions);
        for (position, &instruction) in instructions.iter().enumerate() {
            if !builder.is_reachable() {
                break;
            }
            if let Some(site) = source.site_of(instruction) {
                self.copy_debug(builder, records.before(position), site, pass);
            }
            // A callee that no source describes counts as part of its call.
            if self.inlining.is_none() || source.debug.is_some() {
                builder.span = source.span_of(instruction);
            }
            match pass.instruction(self, builder, instruction) {
                Some(copy) => self.set(instruction, copy),
                None => self.copy(builder, instruction, pass),
            }
        }
    }

    #[cold]
    fn copy_debug(
        &mut self,
        builder: &mut Builder,
        records: &[Record],
        site: Site,
        pass: &mut dyn Rewrite,
    ) {
        for &(mut record) in records {
            record.part.site = self.site(builder, record.part.site);
            pass.record(self, builder, record);
        }
        let site = self.site(builder, site);
        builder.function.move_to_site(site);
    }

    fn site(&mut self, builder: &mut Builder, site: Site) -> Site {
        let inlining = self.inlining.as_mut().zip(builder.module.debug.as_mut());
        inlining.map_or(site, |(inlining, info)| inlining.site(info, site))
    }

    /// Copies a debug record, and makes no value for it. `is_exact` tells whether a component of a
    /// source value is the same in its copy.
    pub fn copy_record(
        &self,
        builder: &mut Builder,
        record: Record,
        is_exact: &dyn Fn(Value, u32) -> bool,
    ) {
        let source = self.source;
        let function = &builder.function;
        let types = &builder.module.types;
        let copy_of = |value: Value| {
            let copy = self.copy_of(value).filter(|&copy| function.instructions.is_valid(copy))?;
            (function[copy].ty == source[value].ty && builder.is_visible(copy)).then_some(copy)
        };
        let mut copies = SmallVec::<[Record; 4]>::new();
        let mut keep =
            |copy: Record| copy.resolve(types, function, &|_| true, &mut |it| copies.push(it));
        record.resolve(
            types,
            source,
            &|value| copy_of(value).is_some(),
            &mut |Record { part, held }| {
                let held = match held {
                    Held::Value(value) => {
                        let copy = copy_of(value);
                        let components = 0..types.components(source[value].ty);
                        if components.clone().all(|index| is_exact(value, index)) {
                            copy.map_or(Held::Unknown, Held::Value)
                        } else if let Some(vector) = copy.filter(|&copy| {
                            function[copy].op == Op::Construct
                                && part.ty == source[value].ty
                                && components.len() > 1
                        }) {
                            return components.zip(function.operands(vector)).for_each(
                                |(index, &scalar)| {
                                    let held = if is_exact(value, index) {
                                        Held::Value(scalar)
                                    } else {
                                        Held::Unknown
                                    };
                                    keep(Record { part: part.part(types, index), held });
                                },
                            );
                        } else {
                            Held::Unknown
                        }
                    }
                    Held::Memory(local) => copy_of(local)
                        .filter(|&copy| {
                            source[local].op == Op::Parameter
                                || function[copy].immediates == source[local].immediates
                        })
                        .map_or(Held::Unknown, Held::Memory),
                    other => other,
                };
                keep(Record { part, held });
            },
        );
        copies.into_iter().for_each(|copy| builder.record(copy));
    }

    /// Copies one instruction as it is, handing the instructions in its regions to the pass.
    pub fn copy(&mut self, builder: &mut Builder, instruction: Value, pass: &mut dyn Rewrite) {
        let operands = self.operands(builder, instruction);
        self.copy_with(builder, instruction, &operands, pass);
    }

    /// Like [`Copier::copy`], with operands of the pass's choosing.
    pub fn copy_with(
        &mut self,
        builder: &mut Builder,
        instruction: Value,
        operands: &[Value],
        pass: &mut dyn Rewrite,
    ) {
        let operation = self.source[instruction];
        let components: Values;
        let operands =
            if (operation.op.is_jump() || operation.op == Op::Loop) && pass.splits_vectors() {
                components =
                    operands.iter().flat_map(|&operand| components_of(builder, operand)).collect();
                &components
            } else {
                operands
            };
        let target =
            || self.constructs[operation.construct()].expect("a jump's construct encloses it");
        match operation.op {
            Op::Exit => builder.exit(target(), operands),
            Op::Continue => builder.continue_loop(target(), operands),
            Op::Repeat => builder.repeat(operands),
            Op::If | Op::Switch | Op::Block | Op::Loop => {
                let results = self.construct(builder, instruction, operands, pass);
                self.receive(builder, &self.source[operation.construct()].results, &results);
            }
            _ => self.set(instruction, builder.instruction(operation, operands)),
        }
    }

    /// Copies a construct, and gives the values that the copy's exits name.
    pub fn construct(
        &mut self,
        builder: &mut Builder,
        instruction: Value,
        operands: &[Value],
        pass: &mut dyn Rewrite,
    ) -> Values {
        let source = self.source;
        let op = source[instruction].op;
        let construct = source[instruction].construct();
        let hint = source[instruction].hint();
        let regions = &source[construct].regions;
        let selector = operands.first().and_then(|&operand| builder.function.scalar(operand));
        let only_region = match (op, selector) {
            (Op::Block, _) => Some(regions[0]),
            (Op::If, Some(condition)) => Some(regions[usize::from(condition.bits == 0)]),
            (Op::Switch, Some(selector)) => regions
                .iter()
                .find(|&&arm| source[arm].cases.contains(&selector.bits))
                .or(regions.last())
                .copied(),
            _ => None,
        };
        if let Some(region) = only_region {
            self.constructs[construct] = builder.begin_block().into();
            self.region(builder, region, pass);
        } else if op == Op::If {
            self.constructs[construct] = builder.begin_if(operands[0], hint).into();
            self.region(builder, regions[0], pass);
            builder.begin_else();
            self.region(builder, regions[1], pass);
        } else if op == Op::Switch {
            self.constructs[construct] = builder.begin_switch(operands[0], hint).into();
            for &arm in regions {
                builder.begin_case(&source[arm].cases);
                self.region(builder, arm, pass);
            }
        } else {
            let (copy, parameters) =
                builder.begin_loop(operands, &pass.written_in(construct), hint);
            self.constructs[construct] = copy.into();
            self.receive(builder, &source[regions[0]].parameters, &parameters);
            self.region(builder, regions[0], pass);
            let continued = builder.begin_continuing();
            // The vectors that the body has made of its parameters are not visible here.
            self.receive(builder, &source[regions[0]].parameters, &parameters);
            self.receive(builder, &source[regions[1]].parameters, &continued);
            self.region(builder, regions[1], pass);
        }
        builder.end()
    }
}

/// How many values a jump carries for one of this type, where vectors are split. Long ones never are.
fn split_count(builder: &Builder, ty: crate::Type) -> u32 {
    let types = &builder.module.types;
    if types.is_long_vector(ty) { 1 } else { types.components(ty) }
}

fn components_of(builder: &mut Builder, value: Value) -> Values {
    match split_count(builder, builder.type_of(value)) {
        1 => Values::from_slice(&[value]),
        _ => builder.parts(value),
    }
}
