//! Lets the library's functions be written as arithmetic: each operator on a [`Term`] adds an
//! instruction. A number beside a term becomes a constant of that term's type.
//!
//! No instruction has float freedoms, so each rounds exactly as it is written. Integers are signed
//! unless a method's name says otherwise.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use lanec_ir::{Builder, Flags, Hint, Op, Operation, Type, Value, Values};

/// Lends the builder to terms, which then need not name its lifetimes.
trait Code {
    fn lend(&self, borrower: &mut dyn FnMut(&mut Builder));
}

impl Code for RefCell<&mut Builder<'_>> {
    fn lend(&self, borrower: &mut dyn FnMut(&mut Builder)) {
        borrower(&mut self.borrow_mut());
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'c> {
    code: &'c dyn Code,
    pub(crate) value: Value,
    pub(crate) ty: Type,
}

/// Runs a function of terms on values, and gives the values of its results.
pub(crate) fn with_terms(
    builder: &mut Builder,
    values: &[Value],
    function: impl for<'c> FnOnce(&[Term<'c>]) -> Option<Vec<Term<'c>>>,
) -> Option<Values> {
    let typed: Vec<(Value, Type)> =
        values.iter().map(|&value| (value, builder.type_of(value))).collect();
    let code = RefCell::new(builder);
    let terms: Vec<Term> =
        typed.into_iter().map(|(value, ty)| Term { code: &code, value, ty }).collect();
    Some(function(&terms)?.iter().map(|term| term.value).collect())
}

/// The same for a function that has one result.
pub(crate) fn with_term(
    builder: &mut Builder,
    values: &[Value],
    function: impl for<'c> FnOnce(&[Term<'c>]) -> Option<Term<'c>>,
) -> Option<Value> {
    Some(with_terms(builder, values, |terms| Some(vec![function(terms)?]))?[0])
}

/// A term, or a number that can stand beside one.
pub(crate) trait Operand<'c>: Copy {
    fn beside(self, other: Term<'c>) -> Term<'c>;
}

impl<'c> Operand<'c> for Term<'c> {
    fn beside(self, _: Term<'c>) -> Term<'c> {
        self
    }
}

impl<'c> Operand<'c> for f64 {
    fn beside(self, other: Term<'c>) -> Term<'c> {
        other.make(|builder| builder.float(other.ty, self))
    }
}

impl<'c> Operand<'c> for i64 {
    fn beside(self, other: Term<'c>) -> Term<'c> {
        other.integer(other.ty, self)
    }
}

impl<'c> Term<'c> {
    pub(crate) fn with_builder<T>(self, borrower: impl FnOnce(&mut Builder) -> T) -> T {
        let mut borrower = Some(borrower);
        let mut outcome = None;
        self.code.lend(&mut |builder| outcome = borrower.take().map(|borrower| borrower(builder)));
        outcome.expect("the builder is lent once")
    }

    /// A term for a value that the builder makes.
    pub(crate) fn make(self, make: impl FnOnce(&mut Builder) -> Value) -> Term<'c> {
        self.with_builder(|builder| {
            let value = make(builder);
            Term { code: self.code, value, ty: builder.type_of(value) }
        })
    }

    /// A constant of this term's type.
    pub(crate) fn like(self, number: impl Operand<'c>) -> Term<'c> {
        number.beside(self)
    }

    pub(crate) fn integer(self, ty: Type, number: i64) -> Term<'c> {
        self.make(|builder| builder.int(ty, number as u64))
    }

    pub(crate) fn is_double(self) -> bool {
        self.ty == Type::F64
    }

    fn choose(self, for_integers: Op, for_floats: Op) -> Op {
        let scalar = self.with_builder(|builder| builder.module.types.component_type(self.ty));
        if scalar.is_float() { for_floats } else { for_integers }
    }

    pub(crate) fn unary(self, op: Op) -> Term<'c> {
        self.make(|builder| builder.unary(op, self.value))
    }

    pub(crate) fn binary(self, op: Op, other: impl Operand<'c>) -> Term<'c> {
        let other = other.beside(self);
        self.make(|builder| builder.binary(op, self.value, other.value))
    }

    pub(crate) fn compare(self, op: Op, other: impl Operand<'c>) -> Term<'c> {
        let other = other.beside(self);
        self.make(|builder| builder.compare(op, self.value, other.value))
    }

    /// An operation that the machine may compute roughly, with one instruction of its own.
    pub(crate) fn roughly(self, op: Op, others: &[Term<'c>]) -> Term<'c> {
        let operation = Operation::new(op, self.ty)
            .with_flags(Flags::ALLOW_APPROXIMATION | Flags::ALLOW_RECIPROCAL);
        self.make(|builder| builder.instruction(operation, &self.followed_by(others)))
    }

    /// The machine's own power of two of a float, which gives 0 where a denormal is due.
    pub(crate) fn rough_exp2(self) -> Term<'c> {
        self.intrinsic("amdgcn.exp2.$r", self.ty, &[])
    }

    /// Calls an intrinsic that touches no memory, with this term as its first argument.
    pub(crate) fn intrinsic(self, name: &str, ty: Type, others: &[Term<'c>]) -> Term<'c> {
        self.make(|builder| builder.intrinsic(Op::Intrinsic, name, ty, &self.followed_by(others)))
    }

    fn followed_by(self, others: &[Term<'c>]) -> Values {
        [self].iter().chain(others).map(|term| term.value).collect()
    }

    /// Converts between floats and signed integers of any width.
    pub(crate) fn to(self, ty: Type) -> Term<'c> {
        let op = match (self.ty.is_float(), ty.is_float()) {
            _ if self.ty == ty => return self,
            (false, false) => return self.make(|builder| builder.resize(self.value, ty, true)),
            (false, true) => Op::SignedToFloat,
            (true, false) => Op::FloatToSigned,
            (true, true) => Op::FloatConvert,
        };
        self.make(|builder| builder.convert(op, self.value, ty))
    }

    /// Rounds a `float` to a `half`. LLVM would join that with a product before it into a
    /// multiply-add of zero, which loses the sign of a zero.
    pub(crate) fn narrowed(self) -> Term<'c> {
        self.to(Type::F16).with_sign_of((self.bits() >> 16).to(Type::I16).bitcast(Type::F16))
    }

    pub(crate) fn bitcast(self, ty: Type) -> Term<'c> {
        self.make(|builder| builder.bitcast(self.value, ty))
    }

    /// A float's bits as an integer.
    pub(crate) fn bits(self) -> Term<'c> {
        self.bitcast(Type::int(self.ty.bits()).expect("a float is as wide as some integer"))
    }

    pub(crate) fn components(self) -> Vec<Term<'c>> {
        let parts = self.with_builder(|builder| builder.parts(self.value));
        parts.into_iter().map(|part| self.make(|_| part)).collect()
    }

    pub(crate) fn vector(components: &[Term<'c>]) -> Term<'c> {
        components[0].make(|builder| builder.vector(&components[0].followed_by(&components[1..])))
    }

    pub(crate) fn equals(self, other: impl Operand<'c>) -> Term<'c> {
        self.compare(self.choose(Op::Equal, Op::FloatEqual), other)
    }

    pub(crate) fn below(self, other: impl Operand<'c>) -> Term<'c> {
        self.compare(self.choose(Op::SignedLess, Op::FloatLess), other)
    }

    pub(crate) fn above(self, other: impl Operand<'c>) -> Term<'c> {
        other.beside(self).below(self)
    }

    pub(crate) fn is_nan(self) -> Term<'c> {
        self.make(|builder| builder.convert(Op::IsNan, self.value, Type::BOOL))
    }

    pub(crate) fn is_infinite(self) -> Term<'c> {
        self.abs().equals(f64::INFINITY)
    }

    pub(crate) fn is_finite(self) -> Term<'c> {
        self.abs().below(f64::INFINITY)
    }

    /// Whether a float's sign bit is set, as it is in a negative zero.
    pub(crate) fn has_sign(self) -> Term<'c> {
        self.bits().below(0)
    }

    /// Whether any of an integer's bits under a mask is set.
    pub(crate) fn has_bits(self, mask: i64) -> Term<'c> {
        (self & mask).compare(Op::NotEqual, 0)
    }

    /// This term, or the other where the condition holds.
    pub(crate) fn unless(self, condition: Term<'c>, other: impl Operand<'c>) -> Term<'c> {
        let other = other.beside(self);
        self.make(|builder| builder.select(condition.value, other.value, self.value))
    }

    pub(crate) fn negated_if(self, condition: Term<'c>) -> Term<'c> {
        self.unless(condition, -self)
    }

    /// Gives the other operand where one is a NaN, as does the next.
    pub(crate) fn min(self, other: impl Operand<'c>) -> Term<'c> {
        self.binary(self.choose(Op::SignedMin, Op::FloatMin), other)
    }

    pub(crate) fn max(self, other: impl Operand<'c>) -> Term<'c> {
        self.binary(self.choose(Op::SignedMax, Op::FloatMax), other)
    }

    pub(crate) fn abs(self) -> Term<'c> {
        self.unary(Op::FloatAbs)
    }

    /// Rounds to the nearest whole number, and ties to even.
    pub(crate) fn nearest(self) -> Term<'c> {
        self.unary(Op::RoundToEven)
    }

    /// `self * factor + addend`, rounded once.
    pub(crate) fn fma(self, factor: impl Operand<'c>, addend: impl Operand<'c>) -> Term<'c> {
        let operands = self.followed_by(&[factor.beside(self), addend.beside(self)]);
        self.make(|builder| builder.emit(Op::FusedMultiplyAdd, self.ty, &operands))
    }

    pub(crate) fn with_sign_of(self, other: Term<'c>) -> Term<'c> {
        self.intrinsic("copysign.$r", self.ty, &[other])
    }

    /// Multiplies by a power of two.
    pub(crate) fn scaled(self, exponent: Term<'c>) -> Term<'c> {
        self.intrinsic("ldexp.$r.$1", self.ty, &[exponent])
    }

    /// The first result of C's `frexp`, from 1/2 up to 1.
    pub(crate) fn mantissa(self) -> Term<'c> {
        self.intrinsic("amdgcn.frexp.mant.$r", self.ty, &[])
    }

    /// The second result of `frexp`, which is 0 for a zero, an infinity and a NaN.
    pub(crate) fn exponent(self) -> Term<'c> {
        self.intrinsic("amdgcn.frexp.exp.$r.$0", Type::I32, &[])
    }

    /// Within one unit in the last place, for a normal number whose reciprocal is normal too.
    pub(crate) fn reciprocal(self) -> Term<'c> {
        let estimate = self.intrinsic("amdgcn.rcp.$r", self.ty, &[]);
        if !self.is_double() {
            return estimate;
        }
        // The machine gives 23 bits, and a step of third order triples them.
        let error = (-self).fma(estimate, 1.0);
        estimate.fma(error.fma(error, error), estimate)
    }

    /// A quotient that is nearly correctly rounded, where [`Term::reciprocal`] serves the divisor.
    pub(crate) fn over(self, divisor: Term<'c>) -> Term<'c> {
        let reciprocal = divisor.reciprocal();
        let estimate = self * reciprocal;
        (-estimate).fma(divisor, self).fma(reciprocal, estimate)
    }

    /// Within one unit in the last place, unless the operand is a denormal.
    pub(crate) fn root(self) -> Term<'c> {
        if self.is_double() {
            self.unary(Op::SquareRoot)
        } else {
            self.intrinsic("amdgcn.sqrt.$r", self.ty, &[])
        }
    }

    /// Takes `self` as a condition. Gives what `rare` computes where it holds, and else `usual`.
    pub(crate) fn branch<const N: usize>(
        self,
        usual: [Term<'c>; N],
        rare: impl FnOnce() -> [Term<'c>; N],
    ) -> [Term<'c>; N] {
        let construct = self.with_builder(|builder| builder.begin_if(self.value, Hint::Branch));
        let computed = rare();
        let results = self.with_builder(|builder| {
            builder.exit(construct, &computed.map(|term| term.value));
            builder.begin_else();
            builder.exit(construct, &usual.map(|term| term.value));
            builder.end()
        });
        std::array::from_fn(|index| self.make(|_| results[index]))
    }

    /// Runs `step` on the values for as long as `goes_on` holds for them.
    pub(crate) fn repeat<const N: usize>(
        initial: [Term<'c>; N],
        goes_on: impl FnOnce([Term<'c>; N]) -> Term<'c>,
        step: impl FnOnce([Term<'c>; N]) -> [Term<'c>; N],
    ) -> [Term<'c>; N] {
        let any = initial[0];
        let terms = |values: &Values| std::array::from_fn(|index| any.make(|_| values[index]));
        let (construct, carried) = any.with_builder(|builder| {
            builder.begin_loop(&initial.map(|term| term.value), &[], Hint::None)
        });
        let condition = goes_on(terms(&carried));
        any.with_builder(|builder| {
            builder.begin_if(condition.value, Hint::None);
            builder.begin_else();
            builder.exit(construct, &carried);
            builder.end();
        });
        let next = step(terms(&carried));
        terms(&any.with_builder(|builder| {
            builder.continue_loop(construct, &next.map(|term| term.value));
            let continued = builder.begin_continuing();
            builder.repeat(&continued);
            builder.end()
        }))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $for_integers:ident $for_floats:ident;)*) => {$(
        impl<'c, T: Operand<'c>> $trait<T> for Term<'c> {
            type Output = Term<'c>;

            fn $method(self, other: T) -> Term<'c> {
                self.binary(self.choose(Op::$for_integers, Op::$for_floats), other)
            }
        }

        impl<'c> $trait<Term<'c>> for f64 {
            type Output = Term<'c>;

            fn $method(self, other: Term<'c>) -> Term<'c> {
                other.like(self).$method(other)
            }
        }
    )*};
}

operators! {
    Add add Add FloatAdd;
    Sub sub Subtract FloatSubtract;
    Mul mul Multiply FloatMultiply;
    Div div SignedDivide FloatDivide;
    BitAnd bitand And And;
    BitOr bitor Or Or;
    BitXor bitxor Xor Xor;
    Shl shl ShiftLeft ShiftLeft;
    Shr shr SignedShiftRight SignedShiftRight;
}

impl<'c> Neg for Term<'c> {
    type Output = Term<'c>;

    fn neg(self) -> Term<'c> {
        if self.ty.is_int() { self.like(0) - self } else { self.unary(Op::FloatNegate) }
    }
}

impl<'c> Not for Term<'c> {
    type Output = Term<'c>;

    fn not(self) -> Term<'c> {
        self.unary(Op::Not)
    }
}
