//! Modules and their globals.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use lanec_source::Span;
use rustc_hash::FxHashMap;

use crate::{
    AddressSpace, EntryPoint, FactSet, Facts, Function, Linkage, MemoryModel, NumberKind, Resource,
    Type, Types, Varying,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Global(u32);
entity_impl!(Global, "global");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub types: Types,
    /// The globals are in the order of their declarations. Unused resources are here too, since
    /// they take part in binding.
    pub globals: PrimaryMap<Global, GlobalData>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub entry_points: Vec<EntryPoint>,
    /// The subobjects that a ray-tracing library declares. The text form leaves them out.
    pub subobjects: Vec<crate::Subobject>,
    /// The payload structs that say who uses each member. The text form leaves them out.
    pub payload_accesses: Vec<(Type, Vec<crate::PayloadAccess>)>,
    /// Text that instructions name by its index.
    pub strings: Vec<String>,
    /// The version of OpenCL C that kernels were written in: 120 for 1.2.
    pub opencl_version: Option<u32>,
    /// Whether other modules see a variable, or define it.
    pub global_linkage: SecondaryMap<Global, Linkage>,
    /// What a debugger needs, if that was asked for. The text form leaves it out.
    pub debug: Option<Box<crate::DebugInfo>>,
    /// The name by which a library's linker knows a global, where that is not its own. The text
    /// form leaves them out.
    pub symbols: FxHashMap<Global, String>,
    /// What each `Op::Spirv` stands for. The text form leaves out these and the next.
    pub spirv_instructions: Vec<crate::SpirvInstruction>,
    pub spirv_variables: FxHashMap<Global, crate::SpirvVariable>,
    facts: Vec<Facts>,
    fact_sets: FxHashMap<Facts, FactSet>,
}

impl Module {
    /// An empty module whose pointers are addresses, as those of kernels are.
    pub fn with_addresses(address_bits: u32) -> Module {
        Module { types: Types::new(MemoryModel::Physical { address_bits }), ..Module::default() }
    }

    pub fn has_logical_pointers(&self) -> bool {
        self.types.memory_model() == MemoryModel::Logical
    }

    pub fn is_debugged_exhaustively(&self) -> bool {
        self.debug.as_ref().is_some_and(|debug| debug.debugging == crate::Debugging::Exhaustive)
    }

    pub fn address_bits(&self) -> u32 {
        self.types.memory_model().address_bits()
    }

    /// The integer that holds an address.
    pub fn address_type(&self) -> Type {
        if self.address_bits() == 32 { Type::I32 } else { Type::I64 }
    }

    /// The index of a text among the strings, for the few that many instructions name.
    pub fn intern_string(&mut self, text: &str) -> u32 {
        let known = self.strings.iter().position(|known| known == text);
        known.unwrap_or_else(|| {
            self.strings.push(text.into());
            self.strings.len() - 1
        }) as u32
    }

    /// The functions that some roots call, directly or not, each after those that it calls.
    pub fn callees_first(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        fn visit(
            module: &Module,
            id: FunctionId,
            seen: &mut EntitySet<FunctionId>,
            order: &mut Vec<FunctionId>,
        ) {
            let function = &module.functions[id];
            function.walk(crate::Region::BODY, &mut |value| {
                if function[value].op == crate::Op::Call && seen.insert(function[value].callee()) {
                    visit(module, function[value].callee(), seen, order);
                    order.push(function[value].callee());
                }
            });
        }
        let (mut seen, mut order) = Default::default();
        if self.functions.len() > 1 {
            roots.into_iter().for_each(|root| visit(self, root, &mut seen, &mut order));
        }
        order
    }

    pub fn intern_facts(&mut self, facts: Facts) -> FactSet {
        if facts == Facts::default() {
            return FactSet::NONE;
        }
        *self.fact_sets.entry(facts).or_insert_with(|| {
            self.facts.push(facts);
            FactSet::new(self.facts.len())
        })
    }

    pub fn facts(&self, set: FactSet) -> Facts {
        set.index().checked_sub(1).map_or_else(Facts::default, |index| self.facts[index])
    }

    /// The facts of one instruction that stands for two.
    pub fn merge_facts(&mut self, a: FactSet, b: FactSet) -> FactSet {
        if a == b { a } else { self.intern_facts(self.facts(a).merge(self.facts(b))) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct GlobalData {
    pub name: String,
    /// What a variable holds, or the handle type of a resource (of one element, for an array of
    /// them).
    pub ty: Type,
    pub kind: GlobalKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    Variable {
        space: AddressSpace,
        initializer: Option<Constant>,
        /// Never written, so it always holds its initialiser.
        is_constant: bool,
        /// 0 means that of the type's scalars.
        alignment: u32,
    },
    /// A variable in the `Input` or `Output` space.
    Varying(Box<Varying>),
    Resource(Box<Resource>),
    /// A scalar that the application may set when it makes a pipeline.
    Specialization {
        id: u32,
        default_bits: u64,
        kind: NumberKind,
    },
}

impl GlobalKind {
    /// A mutable variable with no initialiser.
    pub fn variable(space: AddressSpace) -> GlobalKind {
        GlobalKind::Variable { space, initializer: None, is_constant: false, alignment: 0 }
    }

    /// The space of the global's address, if it has one.
    pub fn space(&self) -> Option<AddressSpace> {
        match self {
            GlobalKind::Variable { space, .. } => Some(*space),
            GlobalKind::Varying(varying) if varying.is_output => Some(AddressSpace::Output),
            GlobalKind::Varying(_) => Some(AddressSpace::Input),
            GlobalKind::Resource(_) | GlobalKind::Specialization { .. } => None,
        }
    }
}

/// The first value of a global. Its type is that of the place where it stands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Scalar(u64),
    Composite(Vec<Constant>),
    Zero,
    Undefined,
    Address { global: Global, byte_offset: i64 },
}
