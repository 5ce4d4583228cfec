//! Functions: an arena of instructions, and the tree of regions that orders them.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use lanec_source::Span;
use smallvec::SmallVec;

use crate::{ComponentList, FactSet, Flags, FunctionDebug, Op, Scalar, Traits, Type};

/// An instruction, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Region(u32);
entity_impl!(Region, "region");

impl Region {
    /// A function's outermost region. Its parameters are the function's.
    pub const BODY: Region = Region(0);
}

/// An `If`, `Switch`, `Loop` or `Block`, as jumps name it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Construct(u32);
entity_impl!(Construct, "^");

/// Two words, which only the accessors of each [`crate::Field`] read and write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Immediates(pub(crate) [u32; 2]);

/// All of an instruction but its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub op: Op,
    pub ty: Type,
    pub immediates: Immediates,
    pub flags: Flags,
    pub facts: FactSet,
}

impl Operation {
    pub fn new(op: Op, ty: Type) -> Operation {
        Operation {
            op,
            ty,
            immediates: Immediates::default(),
            flags: Flags::empty(),
            facts: FactSet::NONE,
        }
    }

    pub(crate) fn with(self, first: u32, second: u32) -> Operation {
        Operation { immediates: Immediates([first, second]), ..self }
    }

    /// The operation without its flags and facts.
    pub fn form(&self) -> Operation {
        Operation { flags: Flags::empty(), facts: FactSet::NONE, ..*self }
    }

    pub fn with_bits(self, bits: u64) -> Operation {
        self.with(bits as u32, (bits >> 32) as u32)
    }

    pub fn with_flags(self, flags: Flags) -> Operation {
        Operation { flags: self.flags | flags, ..self }
    }

    pub fn bits(&self) -> u64 {
        u64::from(self.immediates.0[1]) << 32 | u64::from(self.immediates.0[0])
    }

    /// The part that an access step leads to, as far as its type goes: all elements are alike.
    pub fn member_or_first(&self) -> u32 {
        if self.op == Op::Member { self.member() } else { 0 }
    }

    pub fn components(&self) -> ComponentList {
        ComponentList(self.bits())
    }

    /// Whether the result depends on the operands alone, so that one instruction can stand for an
    /// equal, later one.
    pub fn is_pure(&self) -> bool {
        const NEVER: Traits = Traits::WRITES.union(Traits::CONVERGENT).union(Traits::ALLOCATES);
        const CONTROL: Traits = Traits::CONSTRUCT.union(Traits::TERMINATOR);
        let reads =
            if self.flags.contains(Flags::INVARIANT) { Traits::empty() } else { Traits::READS };
        !self.op.has(NEVER | CONTROL | reads)
            && !self.flags.contains(Flags::VOLATILE)
            && self.op != Op::Parameter
    }

    /// Whether it must stay when its result is unused. For a construct that depends on its regions.
    pub fn has_effect(&self) -> bool {
        self.op.has(Traits::WRITES | Traits::TERMINATOR) || self.flags.contains(Flags::VOLATILE)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub operation: Operation,
    /// The region that holds it. That of a construct's result holds the construct; a floating value
    /// has the body.
    pub region: Region,
    first_operand: u32,
    operand_count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct RegionData {
    pub parameters: Values,
    /// Ends with a terminator, and has no other.
    pub instructions: Vec<Value>,
    /// The selector's values that lead here, in an arm of a `Switch`.
    pub cases: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct ConstructData {
    pub regions: SmallVec<[Region; 2]>,
    pub results: Values,
}

named_enum! {
    Linkage {
        Internal,
        /// Kept, with its signature, even if nothing here calls it.
        Exported,
        /// Defined elsewhere: the body has parameters and no instructions.
        Imported,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Passing {
    pub direction: Direction,
    /// What the parameter points to, if it is a pointer. Its argument is then a whole `Local`.
    pub pointee: Option<Type>,
}

named_enum! {
    Direction { In, Out, InOut }
}

/// The arenas may hold entries that no region reaches, so walk the regions, not the arenas.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub result: Type,
    pub linkage: Linkage,
    /// `Some(true)` if the source asks for inlining, `Some(false)` if it asks for none.
    pub inline: Option<bool>,
    /// How each parameter is passed, in a shader's function that other code calls.
    pub passing: Vec<Passing>,
    pub span: Span,
    pub instructions: PrimaryMap<Value, Instruction>,
    pub regions: PrimaryMap<Region, RegionData>,
    pub constructs: PrimaryMap<Construct, ConstructData>,
    pub debug: Option<Box<FunctionDebug>>,
    operand_pool: Vec<Value>,
    spans: Vec<Span>,
}

impl Default for Function {
    fn default() -> Self {
        Function::new(String::new(), Type::VOID)
    }
}

impl Function {
    pub fn new(name: String, result: Type) -> Function {
        Function {
            name,
            result,
            linkage: Linkage::Internal,
            inline: None,
            passing: Vec::new(),
            span: Span::NONE,
            instructions: PrimaryMap::new(),
            regions: PrimaryMap::from(vec![RegionData::default()]),
            constructs: PrimaryMap::new(),
            debug: None,
            operand_pool: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// The same function with no parameters or code, and room for as much as this one has.
    pub fn emptied(&self) -> Function {
        Function {
            linkage: self.linkage,
            inline: self.inline,
            passing: self.passing.clone(),
            span: self.span,
            debug: self.debug.as_ref().map(|debug| FunctionDebug::new(debug.root)),
            instructions: PrimaryMap::with_capacity(self.instructions.len()),
            operand_pool: Vec::with_capacity(self.operand_pool.len()),
            spans: Vec::with_capacity(self.spans.len()),
            ..Function::new(self.name.clone(), self.result)
        }
    }

    /// Makes room for about this many more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.instructions.reserve(count);
        self.operand_pool.reserve(2 * count);
        self.spans.reserve(count);
    }

    pub(crate) fn capacity(&self) -> usize {
        self.spans.capacity()
    }

    pub fn parameters(&self) -> &[Value] {
        &self[Region::BODY].parameters
    }

    /// Makes an instruction for `region` without listing it there.
    pub fn create(
        &mut self,
        operation: Operation,
        operands: &[Value],
        region: Region,
        span: Span,
    ) -> Value {
        let first_operand = self.operand_pool.len() as u32;
        let operand_count = operands.len() as u32;
        // A call to `memcpy` costs more than these few words, and a plain loop would become one.
        match *operands {
            [] => {}
            [only] => self.operand_pool.push(only),
            [first, second] => self.operand_pool.extend([first, second]),
            [first, second, third] => self.operand_pool.extend([first, second, third]),
            _ => self.operand_pool.extend_from_slice(operands),
        }
        self.spans.push(span);
        self.instructions.push(Instruction { operation, region, first_operand, operand_count })
    }

    /// Like [`Function::create`], at the same place in the source as another instruction.
    pub fn create_like(
        &mut self,
        operation: Operation,
        operands: &[Value],
        region: Region,
        origin: Value,
    ) -> Value {
        self.site_of(origin).into_iter().for_each(|site| self.move_to_site(site));
        self.create(operation, operands, region, self.span_of(origin))
    }

    fn operand_range(&self, value: Value) -> std::ops::Range<usize> {
        let Instruction { first_operand, operand_count, .. } = self.instructions[value];
        first_operand as usize..(first_operand + operand_count) as usize
    }

    pub fn operands(&self, value: Value) -> &[Value] {
        &self.operand_pool[self.operand_range(value)]
    }

    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let range = self.operand_range(value);
        &mut self.operand_pool[range]
    }

    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        let instruction = &mut self.instructions[value];
        let fits = operands.len() <= instruction.operand_count as usize;
        instruction.operand_count = operands.len() as u32;
        if fits {
            self.operands_mut(value).copy_from_slice(operands);
        } else {
            instruction.first_operand = self.operand_pool.len() as u32;
            self.operand_pool.extend_from_slice(operands);
        }
    }

    /// Replaces each operand of every instruction, and the value of every debug record.
    pub fn map_operands(&mut self, mut replace: impl FnMut(Value) -> Value) {
        self.operand_pool.iter_mut().for_each(|operand| *operand = replace(*operand));
        self.debug.iter_mut().for_each(|debug| debug.map_values(&mut replace));
    }

    /// Where in the source an instruction comes from.
    pub fn span_of(&self, value: Value) -> Span {
        self.spans[value.index()]
    }

    /// The function's own span, and that of each instruction.
    pub(crate) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        std::iter::once(&mut self.span).chain(&mut self.spans)
    }

    pub fn scalar(&self, value: Value) -> Option<Scalar> {
        let operation = &self[value];
        (operation.op == Op::Scalar).then(|| Scalar { ty: operation.ty, bits: operation.bits() })
    }

    /// The constant in all components of a scalar or vector, if there is one.
    pub fn splat_scalar(&self, value: Value) -> Option<Scalar> {
        match self.operands(value) {
            [first, rest @ ..]
                if self[value].op == Op::Composite
                    && rest.iter().all(|component| component == first) =>
            {
                self.scalar(*first)
            }
            _ => self.scalar(value),
        }
    }

    /// Calls `visit` on each instruction in a region and the regions within it, in program order.
    pub fn walk(&self, region: Region, visit: &mut impl FnMut(Value)) {
        for &instruction in &self[region].instructions {
            visit(instruction);
            if self[instruction].op.has(Traits::CONSTRUCT) {
                for &inner in &self[self[instruction].construct()].regions {
                    self.walk(inner, visit);
                }
            }
        }
    }
}

macro_rules! index_by {
    ($($key:ty => $output:ty, |$function:ident, $index:ident| $place:expr;)*) => {$(
        impl Index<$key> for Function {
            type Output = $output;

            fn index(&self, $index: $key) -> &$output {
                let $function = self;
                &$place
            }
        }

        impl IndexMut<$key> for Function {
            fn index_mut(&mut self, $index: $key) -> &mut $output {
                let $function = self;
                &mut $place
            }
        }
    )*};
}

index_by! {
    Value => Operation, |function, value| function.instructions[value].operation;
    Region => RegionData, |function, region| function.regions[region];
    Construct => ConstructData, |function, construct| function.constructs[construct];
}

#[cfg(test)]
mod tests {
    #[test]
    fn two_instructions_fit_a_cache_line() {
        assert_eq!(size_of::<super::Instruction>(), 32);
    }
}
