//! Finds the products of matrices, vectors and scalars that the IR has spelt out. SPIR-V says each
//! in one instruction, a fraction of the size.
//!
//! ```text
//! fmad %c1, %v.yy, (fmul %c0, %v.xx)        =>    MatrixTimesVector [%c0, %c1], %v
//! construct (dot %v, %c0), (dot %v, %c1)    =>    VectorTimesMatrix %v, [%c0, %c1]
//! fmul %v, (construct %s, %s)               =>    VectorTimesScalar %v, %s
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{Flags, Function, Op, Region, Traits, TypeData, Types, Value, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_COLUMNS: usize = 4;

/// A scalar, or one component of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Weight {
    pub(super) source: Value,
    pub(super) component: Option<u32>,
}

pub(super) struct Matrix {
    pub(super) columns: Values,
    /// Where all the columns lie, if they were loaded in the region of the product.
    pub(super) address: Option<Value>,
}

pub(super) enum Product {
    MatrixTimesVector(Matrix, SmallVec<[Weight; MOST_COLUMNS]>),
    VectorTimesMatrix(Value, Matrix),
    VectorTimesScalar(Value, Weight),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    #[default]
    None,
    OnlyWithinProducts,
    Needed,
}

#[derive(Default)]
pub(super) struct Products {
    pub(super) roots: FxHashMap<Value, Product>,
    uses: SecondaryMap<Value, Use>,
}

impl Products {
    pub(super) fn of(types: &Types, function: &Function) -> Products {
        let mut products = Products::default();
        products.uses.resize(function.instructions.len());
        products.region(&Search { types, function }, Region::BODY);
        products
    }

    /// Whether a product does the work of this instruction.
    pub(super) fn absorbs(&self, function: &Function, instruction: Value) -> bool {
        self.uses[instruction] == Use::OnlyWithinProducts && function[instruction].is_pure()
    }

    /// Goes backwards, so that all of a value's users come before it.
    fn region(&mut self, search: &Search, region: Region) {
        let function = search.function;
        for &instruction in function[region].instructions.iter().rev() {
            let mut kind = if self.absorbs(function, instruction) {
                Use::OnlyWithinProducts
            } else {
                Use::Needed
            };
            if function[instruction].op.has(Traits::CONSTRUCT) {
                let regions = &function[function[instruction].construct()].regions;
                regions.iter().rev().for_each(|&inner| self.region(search, inner));
            } else if kind == Use::Needed
                && let Some(product) = search.product(instruction)
            {
                product.inputs().into_iter().for_each(|input| self.uses[input] = Use::Needed);
                self.roots.insert(instruction, product);
                kind = Use::OnlyWithinProducts;
            }
            function
                .operands(instruction)
                .iter()
                .for_each(|&operand| self.uses[operand] = self.uses[operand].max(kind));
        }
    }
}

impl Product {
    fn inputs(&self) -> SmallVec<[Value; 8]> {
        let of_matrix = |matrix: &Matrix| {
            matrix.address.map_or_else(|| matrix.columns.clone(), |at| [at][..].into())
        };
        match self {
            Product::MatrixTimesVector(matrix, weights) => {
                weights.iter().map(|weight| weight.source).chain(of_matrix(matrix)).collect()
            }
            Product::VectorTimesMatrix(vector, matrix) => {
                [*vector].into_iter().chain(of_matrix(matrix)).collect()
            }
            Product::VectorTimesScalar(vector, weight) => [*vector, weight.source][..].into(),
        }
    }
}

struct Search<'a> {
    types: &'a Types,
    function: &'a Function,
}

impl Search<'_> {
    fn product(&self, root: Value) -> Option<Product> {
        match self.function[root].op {
            Op::MultiplyAdd => self.weighted_sum(root),
            Op::Construct if self.types.components(self.function[root].ty) > 1 => self.dots(root),
            Op::FloatMultiply => {
                self.term(root).map(|(vector, weight)| Product::VectorTimesScalar(vector, weight))
            }
            _ => None,
        }
    }

    /// The driver chooses the order and the rounding within a product.
    fn is_free(&self, value: Value) -> bool {
        self.function[value].flags.contains(Flags::ALLOW_CONTRACTION | Flags::ALLOW_REASSOCIATION)
    }

    /// What all the components of a vector hold.
    fn splat(&self, vector: Value) -> Option<Weight> {
        let operation = &self.function[vector];
        let operands = self.function.operands(vector);
        let components =
            Some(self.types.components(operation.ty)).filter(|&components| components > 1)?;
        match operation.op {
            Op::Swizzle => {
                let component = operation.components().get(0);
                let weight = Weight { source: operands[0], component: Some(component.into()) };
                (1..components)
                    .all(|at| operation.components().get(at) == component)
                    .then_some(weight)
            }
            Op::Construct | Op::Composite => operands
                .iter()
                .all(|&part| part == operands[0])
                .then_some(Weight { source: operands[0], component: None }),
            _ => None,
        }
    }

    /// The two factors of a multiplication, or of a multiplication and addition.
    fn term(&self, value: Value) -> Option<(Value, Weight)> {
        let factors = self.function.operands(value).get(..2).filter(|_| self.is_free(value))?;
        [[0, 1], [1, 0]]
            .into_iter()
            .find_map(|[vector, splat]| Some((factors[vector], self.splat(factors[splat])?)))
    }

    fn weighted_sum(&self, root: Value) -> Option<Product> {
        let mut columns = Values::new();
        let mut weights = SmallVec::new();
        let mut sum = root;
        while columns.len() < MOST_COLUMNS && self.region_of(sum) == self.region_of(root) {
            let op = Some(self.function[sum].op)
                .filter(|op| matches!(op, Op::MultiplyAdd | Op::FloatMultiply))?;
            let (column, weight) = self.term(sum)?;
            columns.insert(0, column);
            weights.insert(0, weight);
            if op == Op::FloatMultiply {
                return Some(Product::MatrixTimesVector(self.matrix(columns, root), weights));
            }
            sum = self.function.operands(sum)[2];
        }
        None
    }

    fn dots(&self, root: Value) -> Option<Product> {
        let function = self.function;
        let dots = self.function.operands(root);
        let is_dot = |&it: &Value| {
            function[it].op == Op::Dot
                && self.is_free(it)
                && self.region_of(it) == self.region_of(root)
        };
        if !dots.iter().all(is_dot) {
            return None;
        }
        function.operands(dots[0]).iter().find_map(|&vector| {
            let other = |&dot: &Value| {
                let factors = function.operands(dot);
                factors.iter().position(|&factor| factor == vector).map(|at| factors[1 - at])
            };
            Some(Product::VectorTimesMatrix(
                vector,
                self.matrix(dots.iter().map(other).collect::<Option<_>>()?, root),
            ))
        })
    }

    fn region_of(&self, value: Value) -> Region {
        self.function.instructions[value].region
    }

    fn matrix(&self, columns: Values, root: Value) -> Matrix {
        let function = self.function;
        let address_of_whole = |(index, &column): (usize, &Value)| {
            let is_here =
                function[column].op == Op::Load && self.region_of(column) == self.region_of(root);
            let step = *function
                .operands(column)
                .first()
                .filter(|_| is_here && function[column].is_pure())?;
            let (Op::Element, &[whole, position]) = (function[step].op, function.operands(step))
            else {
                return None;
            };
            let TypeData::Array(array) = self.types[function[step].accessed_type()] else {
                return None;
            };
            let is_whole = array.matrix.is_some()
                && array.stride.is_some()
                && array.length == Some(columns.len() as u32);
            let is_named =
                self.types.space(function[whole].ty) != Some(lanec_ir::AddressSpace::Global);
            (is_whole && is_named && function.scalar(position)?.bits == index as u64)
                .then_some(whole)
        };
        let mut addresses = columns.iter().enumerate().map(address_of_whole);
        let address =
            addresses.next().flatten().filter(|&first| addresses.all(|other| other == Some(first)));
        Matrix { columns, address }
    }
}
