//! Gives each instruction its place in the source, and says where the variables are.
//!
//! A variable that lives in one local is declared there. In optimised code any other follows its
//! values. In exhaustive debugging it gets a home in the frame instead, as in clang's `-O0`, since
//! a register would soon be reused:
//!
//! ```text
//! optimised:   call @llvm.dbg.value(%sum, !total)
//! exhaustive:  call @llvm.dbg.declare(%home, !total)      ; once
//!              store %sum, %home
//! ```

mod nodes;

use lanec_ir::{
    AddressSpace, BasicBlock, Held, Module, Op, Record, Site, SourceVariable, Type, Value,
    VariablePart,
};
use lanec_source::DebugSources;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::nodes::Nodes;
use super::emitter::aligned;
use super::large_values::AlignedAddress;
use super::{Dialect, Emitter, Operand, Writer};
use crate::tree::{
    self, Attachment, Cast, ConstantKind, InlineAssembly, Metadata, Opcode, TypeKind,
};

/// A variable in one copy of its function.
type Instance = (Site, SourceVariable);

pub(super) struct Describer<'m> {
    nodes: Nodes<'m>,
    storage: FxHashMap<Instance, Storage>,
    /// The parts that lie in locals of their own, and are copied to their homes at each stop.
    mirrored: Vec<(VariablePart, Operand)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    /// All of it lies at this address throughout.
    Sole(Value),
    Declared,
    /// It moves, or lies in pieces.
    Scattered,
    Home(Operand),
}

impl<'m> Describer<'m> {
    pub(super) fn new(
        out: &mut Emitter,
        module: &'m Module,
        sources: &'m DebugSources<'m>,
        dialect: &'m dyn Dialect,
    ) -> Option<Self> {
        let nodes = Nodes::new(&mut out.tree, module, sources, dialect)?;
        Some(Describer { nodes, storage: FxHashMap::default(), mirrored: Vec::new() })
    }

    fn is_whole(&self, part: VariablePart) -> bool {
        let ty = self.nodes.info.variables[part.variable].ty;
        part.ty == self.nodes.info.types[ty].stored
            || self.nodes.bits(part.ty) >= self.nodes.source_bits(ty)
    }
}

impl<'m> Writer<'m> {
    fn describer(&mut self) -> &mut Describer<'m> {
        self.describer.as_mut().expect("debug information is being written")
    }

    /// Starts on a function, and gives the attachment of its definition.
    pub(super) fn describe_function(&mut self) -> Option<Attachment> {
        self.out.location = None;
        let (describer, debug) = self.describer.as_mut().zip(self.function.debug.as_ref())?;
        let scope = describer.nodes.info.sites[debug.root].scope;
        let tree = &mut self.out.tree;
        let node = describer.nodes.subprogram(tree, scope);
        let kind = tree.symbols.intern("dbg");
        let start = describer.nodes.location(tree, self.function.span, debug.root);
        self.out.location = Some(Attachment { kind, node: start });
        Some(Attachment { kind, node })
    }

    /// Finds the variables that lie in one local.
    pub(super) fn plan_variables(&mut self, blocks: &[BasicBlock]) {
        let Some(describer) = &mut self.describer else { return };
        describer.storage.clear();
        describer.mirrored.clear();
        for &(_, Record { part, held }) in blocks.iter().flat_map(|block| &block.records) {
            let storage = match held {
                Held::Unknown | Held::Ended => continue,
                Held::Memory(address) if describer.is_whole(part) => Storage::Sole(address),
                _ => Storage::Scattered,
            };
            let known = describer.storage.entry((part.site, part.variable)).or_insert(storage);
            if *known != storage {
                *known = Storage::Scattered;
            }
        }
    }

    /// The instructions from here on are made for this one of the IR.
    pub(super) fn locate(&mut self, instruction: Value) {
        if let Some(site) = self.function.site_of(instruction)
            && let Some((describer, location)) =
                self.describer.as_mut().zip(self.out.location.as_mut())
        {
            let span = self.function.span_of(instruction);
            location.node = describer.nodes.location(&mut self.out.tree, span, site);
        }
    }

    pub(super) fn record(&mut self, record: Record) {
        if self.out.location.is_none() {
            return;
        }
        let function = self.function;
        let is_exhaustive = self.module.is_debugged_exhaustively();
        // To name a global would keep it in the module.
        let is_available = |value: Value| {
            self.state.values[value].is_some() || is_exhaustive && function[value].op == Op::Address
        };
        let mut resolved = SmallVec::<[Record; 4]>::new();
        record.resolve(&self.module.types, function, &is_available, &mut |it| resolved.push(it));
        for Record { part, held } in resolved {
            let instance = (part.site, part.variable);
            let storage = self.describer().storage.get(&instance).copied();
            match (storage, held) {
                (Some(Storage::Sole(_)), Held::Memory(address)) => {
                    let address = self.operand(address);
                    self.declare_variable(part, address);
                    self.describer().storage.insert(instance, Storage::Declared);
                }
                (None | Some(Storage::Sole(_) | Storage::Declared), _) | (_, Held::Ended) => {}
                _ if is_exhaustive => self.keep_at_home(part, held),
                _ => self.follow_value(part, held),
            }
        }
    }

    fn held_value(&mut self, ty: Type, held: Held) -> Option<Operand> {
        match held {
            Held::Value(value) => Some(self.operand(value)),
            Held::Bits(bits) if ty.is_scalar() => Some(self.splat(ty, bits)),
            _ => None,
        }
    }

    fn follow_value(&mut self, part: VariablePart, held: Held) {
        let types = &self.module.types;
        // LLVM would take the registers of these for their bytes.
        let is_misread = types.is_aggregate(part.ty)
            || types.components(part.ty) > 1 && types.component_type(part.ty).bits() < 16;
        let is_truth = part.ty == Type::BOOL && matches!(held, Held::Value(_));
        let value = self.held_value(part.ty, held).filter(|_| !is_misread && !is_truth);
        let value = value.unwrap_or_else(|| {
            let word = self.out.integer_type(32);
            self.out.constant(word, ConstantKind::Poison)
        });
        self.call_debugger("dbg.value", part, value, Vec::new());
    }

    fn declare_variable(&mut self, whole: VariablePart, address: Operand) {
        let space = self.out.type_of(address) == self.pointer_type(AddressSpace::Function);
        let steps = self.describer().nodes.address_in(space.then_some(AddressSpace::Function));
        self.call_debugger("dbg.declare", whole, address, steps);
        // LLVM leaves memory whole if its address escapes, and keeps the declaration if any access
        // is volatile.
        if let Some(generator) = self.dialect.code_generator()
            && self.module.is_debugged_exhaustively()
        {
            self.effect_in_assembly("", generator.input_constraint, &[address]);
            let byte = self.out.integer_type(8);
            self.out.emit(byte, Opcode::Load(aligned(1)), tree::Flags::VOLATILE, &[address]);
        }
    }

    fn call_debugger(
        &mut self,
        name: &str,
        part: VariablePart,
        subject: Operand,
        mut steps: Vec<tree::Field>,
    ) {
        let Some((describer, outer)) = self.describer.as_mut().zip(self.out.location) else {
            return;
        };
        if !describer.is_whole(part) {
            let [offset, bits] = [8 * u64::from(part.offset), describer.nodes.bits(part.ty)];
            if bits == 0 {
                return;
            }
            steps.extend(["DW_OP_LLVM_fragment".into(), offset.into(), tree::Field::from(bits)]);
        }
        let nodes = &mut describer.nodes;
        let tree = &mut self.out.tree;
        let subject = match subject {
            Operand::Local(local) => Metadata::Local(local),
            Operand::Constant(constant) => Metadata::Constant(constant),
        };
        let variable = Metadata::Node(nodes.variable(tree, part.variable));
        let expression = Metadata::Node(nodes.expression(tree, steps));
        let node = nodes.location(tree, nodes.info.variables[part.variable].span, part.site);
        let metadata = tree.types.intern(TypeKind::Metadata);
        let arguments = [subject, variable, expression]
            .map(|argument| self.out.constant(metadata, ConstantKind::Metadata(argument)));
        let void = self.out.void_type();
        self.out.location = Some(Attachment { node, ..outer });
        self.out.intrinsic(name, void, tree::Flags::empty(), &arguments);
        self.out.location = Some(outer);
    }

    /// The address of a part in the home of its variable.
    fn home(&mut self, part: VariablePart) -> AlignedAddress {
        let instance = (part.site, part.variable);
        let ty = self.describer().nodes.info.stored_type(part.variable);
        let alignment = self.alignment_or_natural(0, ty);
        let home = match self.describer().storage[&instance] {
            Storage::Home(home) => home,
            _ => {
                let home = self.allocate(ty, alignment);
                self.declare_variable(VariablePart { offset: 0, ty, ..part }, home);
                self.describer().storage.insert(instance, Storage::Home(home));
                home
            }
        };
        let offset = self.out.integer(64, part.offset.into());
        AlignedAddress {
            address: match part.offset {
                0 => home,
                _ => self.out.offset(home, 1, offset, tree::Flags::IN_BOUNDS),
            },
            alignment: 1 << (alignment | part.offset).trailing_zeros(),
        }
    }

    fn keep_at_home(&mut self, part: VariablePart, held: Held) {
        if let Held::Memory(local) = held {
            let local = self.operand(local);
            let mirrored = &mut self.describer().mirrored;
            mirrored.retain(|&(earlier, _)| earlier != part);
            mirrored.push((part, local));
        } else if let Some(mut value) = self.held_value(part.ty, held) {
            let types = &self.module.types;
            if types.component_type(part.ty) == Type::BOOL {
                let length = self.out.tree.types.vector_length(self.out.type_of(value));
                let wide = self.out.integer_type(8 * types.size(Type::BOOL) as u32);
                let wide = self.out.tree.types.vector_or_scalar(length, wide);
                value = self.out.cast(Cast::ZExt, value, wide);
            }
            let AlignedAddress { address, alignment } = self.home(part);
            self.out.effect(Opcode::Store(aligned(alignment)), &[value, address]);
        }
    }

    /// Writes an instruction that does nothing, but that LLVM neither removes nor moves stores
    /// past.
    pub(super) fn stop(&mut self, instruction: Value) -> Operand {
        if let Some((describer, site)) =
            self.describer.as_ref().zip(self.function.site_of(instruction))
        {
            let info = describer.nodes.info;
            let mut mirrored = describer.mirrored.clone();
            mirrored.retain(|(part, _)| info.sites_around(site).any(|it| it == part.site));
            for (part, local) in mirrored {
                let home = self.home(part);
                let count = self.out.integer(64, self.module.types.size(part.ty));
                let source = AlignedAddress { address: local, alignment: 1 };
                self.copy_bytes(home, source, count, false);
            }
        }
        match self.dialect.code_generator() {
            Some(generator) => self.effect_in_assembly(generator.no_operation, "", &[]),
            None => {
                let void = self.out.void_type();
                self.out.intrinsic("donothing", void, tree::Flags::empty(), &[])
            }
        }
    }

    fn effect_in_assembly(&mut self, text: &str, constraints: &str, inputs: &[Operand]) -> Operand {
        let assembly = InlineAssembly {
            text: self.out.symbol(text),
            constraints: self.out.symbol(constraints),
            side_effects: true,
            options: None,
        };
        let void = self.out.void_type();
        let attributes = self.out.keywords(&["nounwind", "nomerge"]);
        self.out.assembly(assembly, void, &attributes, inputs)
    }

    /// Gives the module flags that debug information needs.
    pub(super) fn finish_description(&mut self) -> &'static [(&'static str, u32)] {
        let Some(describer) = self.describer.take() else { return &[] };
        let tree = &mut self.out.tree;
        let unit = describer.nodes.finish(tree, |global| self.variables.get(&global).copied());
        let name = tree.symbols.intern("llvm.dbg.cu");
        tree.named_metadata.push((name, vec![unit]));
        &[("Dwarf Version", 5), ("Debug Info Version", 3)]
    }
}
