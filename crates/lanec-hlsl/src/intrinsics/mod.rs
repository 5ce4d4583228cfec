//! The built-in functions and methods. A row of [`table`] is all that one needs: checking reads its
//! signature, and lowering runs its expansion.

mod barriers;
mod bits;
mod geometry;
mod hits;
mod inline_spirv;
mod math;
mod memory;
mod nodes;
mod rays;
mod signature;
mod stages;
mod table;
mod tessellation;
mod textures;
mod waves;

use lanec_ir::{
    Access, BufferKind, Builder, Builtin, DerivativeKind, Dimension, NodeKind, Op, Operation,
    QuadDirection, Value, Values,
};
use smallvec::SmallVec;

use self::signature::Signature;
pub(crate) use self::signature::{Element, Form, Parameter, Passing, Role, Size};
pub(crate) use self::table::{FUNCTIONS, METHODS};
use crate::lower::{Lowerer, Operand, Place};
use crate::types::{Kind, Numeric, Object, ObjectKind, Ty};

pub(crate) struct Intrinsic {
    pub(crate) name: &'static str,
    signature: Signature,
    /// What `T` may be.
    pub(crate) kinds: Kinds,
    expansion: Expansion,
    pub(crate) receiver: Receiver,
    /// The least shader model 6.x that has it.
    pub(crate) model: u8,
    /// Whether it works only within the function of an entry point.
    pub(crate) needs_entry: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kinds {
    Any,
    /// A boolean becomes an `int`.
    Numbers,
    /// Anything else becomes a `float`, a `double` too.
    Floats,
    /// Likewise, but a `double` stays.
    AnyFloats,
    Integers,
    /// Nothing is converted.
    OfWidth(u32),
    /// What memory can hold for an atomic operation: integers of 32 or 64 bits, or also floats.
    Atomic {
        floats: bool,
    },
    /// An integer of that width, which keeps its sign.
    Resized(u32),
    /// Integers of 16 or 32 bits.
    Packable {
        signed_only: bool,
    },
}

/// The objects that have a method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receiver {
    None,
    Structured,
    /// A structured buffer that is written.
    Counted,
    Appended,
    Consumed,
    /// Any of the four above.
    AnyStructured,
    Bytes,
    WritableBytes,
    /// A texture that can be sampled.
    Sampled,
    /// One of those with two axes, or a cube.
    Gathered,
    /// A texture or typed buffer that is read by its coordinates and has one sample.
    Loaded,
    /// A texture or typed buffer of any kind.
    Sized,
    Mipmapped,
    Multisampled,
    Subpass {
        multisampled: bool,
    },
    Query,
    Stream,
    Hit,
    Feedback {
        arrayed: bool,
    },
    /// A texture of two dimensions that can be sampled.
    RawGathered,
    /// A node's output, with records that hold something or not.
    Output {
        is_empty: bool,
    },
    /// The batch of records that a group takes.
    Batch,
    /// A record that groups share and write.
    SharedRecord,
    OutputRecords,
}

#[derive(Clone, Copy)]
enum Expansion {
    /// An operation on the arguments, row by row.
    Is(Op),
    /// An exchange with a neighbour in the quad, row by row.
    Swaps(QuadDirection),
    Differentiates(DerivativeKind),
    /// The signed, unsigned or float operation, as `T` asks.
    ByKind(Op, Op, Op),
    /// A function of the arguments, row by row, given the kind of `T`.
    Rows(fn(&mut Builder, Kind, &[Value]) -> Value),
    System(Builtin),
    /// Depends on nothing but its arguments.
    Pure(fn(&mut Lowerer, &Call) -> Place),
    Acts(fn(&mut Lowerer, &Call) -> Place),
}

impl Receiver {
    pub(crate) fn accepts(self, object: Object) -> bool {
        use BufferKind::{Append, Bytes, Consume, Structured};
        match (self, object.kind) {
            (Receiver::Structured, ObjectKind::Buffer(Structured, _))
            | (Receiver::Appended, ObjectKind::Buffer(Append, _))
            | (Receiver::Consumed, ObjectKind::Buffer(Consume, _))
            | (Receiver::AnyStructured, ObjectKind::Buffer(Structured | Append | Consume, _))
            | (Receiver::Bytes, ObjectKind::Buffer(Bytes, _))
            | (Receiver::Query, ObjectKind::RayQuery)
            | (Receiver::Stream, ObjectKind::Stream(_)) => true,
            (Receiver::Counted, ObjectKind::Buffer(Structured, access))
            | (Receiver::WritableBytes, ObjectKind::Buffer(Bytes, access)) => {
                access != Access::Read
            }
            (Receiver::Hit, ObjectKind::Hit) => true,
            (_, ObjectKind::Feedback { arrayed }) => self == Receiver::Feedback { arrayed },
            (_, ObjectKind::Node { kind, is_writable }) => match kind {
                NodeKind::Output => {
                    self == Receiver::Output { is_empty: object.element == Ty::Void }
                }
                NodeKind::GroupInput => self == Receiver::Batch,
                NodeKind::DispatchInput => self == Receiver::SharedRecord && is_writable,
                NodeKind::GroupRecords | NodeKind::ThreadRecords => self == Receiver::OutputRecords,
                NodeKind::ThreadInput | NodeKind::OutputArray => false,
            },
            (Receiver::RawGathered, ObjectKind::Texture(texture)) => {
                texture.has_levels() && texture.dimension == Dimension::D2
            }
            (_, ObjectKind::Texture(texture)) if texture.dimension == Dimension::Subpass => {
                self == Receiver::Subpass { multisampled: texture.multisampled }
            }
            (Receiver::Sampled | Receiver::Mipmapped, ObjectKind::Texture(texture)) => {
                texture.has_levels()
            }
            (Receiver::Gathered, ObjectKind::Texture(texture)) => {
                texture.has_levels() && matches!(texture.dimension, Dimension::D2 | Dimension::Cube)
            }
            (Receiver::Loaded, ObjectKind::Texture(texture)) => {
                texture.dimension != Dimension::Cube && !texture.multisampled
            }
            (Receiver::Sized, ObjectKind::Texture(texture)) => !texture.multisampled,
            (Receiver::Multisampled, ObjectKind::Texture(texture)) => texture.multisampled,
            _ => false,
        }
    }
}

impl Intrinsic {
    pub(crate) fn is_method(&self) -> bool {
        self.receiver != Receiver::None
    }

    /// Whether a call with constant arguments is a constant.
    pub(crate) fn is_pure(&self) -> bool {
        match self.expansion {
            Expansion::Is(op) => Operation::new(op, lanec_ir::Type::VOID).is_pure(),
            Expansion::ByKind(..) | Expansion::Rows(_) | Expansion::Pure(_) => true,
            Expansion::Swaps(_)
            | Expansion::Differentiates(_)
            | Expansion::System(_)
            | Expansion::Acts(_) => false,
        }
    }
}

/// A call being lowered. An argument that is written back is a new variable here.
pub(crate) struct Call<'p> {
    pub(crate) intrinsic: &'static Intrinsic,
    /// For a method, the object comes first.
    pub(crate) arguments: SmallVec<[Operand; 4]>,
    pub(crate) parameters: &'p [Parameter],
    pub(crate) object: Option<Object>,
    pub(crate) result: Ty,
}

impl Call<'_> {
    pub(crate) fn expand(&self, lowerer: &mut Lowerer) -> Place {
        let generic = self
            .parameters
            .iter()
            .position(|each| matches!(each.form, Form::Number(Element::Generic, _)));
        let kind = generic
            .filter(|&at| at < self.arguments.len())
            .map_or(Kind::Uint, |at| self.numeric(at).kind);
        lowerer.with_precision(kind, |lowerer| match self.intrinsic.expansion {
            Expansion::Is(op) => self.operation(lowerer, op),
            Expansion::Swaps(direction) => {
                self.by_rows(lowerer, |builder, _, x| waves::swap_in_quad(builder, direction, x[0]))
            }
            Expansion::Differentiates(along) => {
                self.by_rows(lowerer, |builder, _, x| waves::derivative(builder, along, x[0]))
            }
            Expansion::ByKind(signed, unsigned, float) => {
                self.operation(lowerer, kind.choose(signed, unsigned, float))
            }
            Expansion::Rows(expand) => {
                self.by_rows(lowerer, |builder, _, values| expand(builder, kind, values))
            }
            Expansion::System(builtin) => {
                rays::shaped(lowerer, self.result, |builder, ty| builder.builtin(builtin, ty))
            }
            Expansion::Pure(expand) | Expansion::Acts(expand) => expand(lowerer, self),
        })
    }

    fn operation(&self, lowerer: &mut Lowerer, op: Op) -> Place {
        self.by_rows(lowerer, |builder, ty, values| builder.emit(op, ty, values))
    }

    /// Makes each row of the result, given its type, from that row of each matrix argument and all
    /// of the others.
    fn by_rows(
        &self,
        lowerer: &mut Lowerer,
        mut row: impl FnMut(&mut Builder, lanec_ir::Type, &[Value]) -> Value,
    ) -> Place {
        let inputs =
            (0..self.arguments.len()).filter(|&at| self.parameters[at].passing == Passing::In);
        let arguments: SmallVec<[Values; 4]> = inputs.map(|at| self.rows(lowerer, at)).collect();
        let shape = self
            .result
            .numeric()
            .map_or(crate::types::NumericShape::Scalar, |numeric| numeric.shape);
        let row_type = if shape.is_matrix() {
            lowerer.program.types.part(self.result, 0)
        } else {
            self.result
        };
        let row_type = lowerer.plain(row_type);
        let rows = (0..shape.rows() as usize).map(|index| {
            let values: Values =
                arguments.iter().map(|rows| rows[index.min(rows.len() - 1)]).collect();
            row(&mut lowerer.ir, row_type, &values)
        });
        Place::of_rows(&rows.collect::<Values>(), shape)
    }

    fn numeric(&self, position: usize) -> Numeric {
        self.arguments[position].ty.numeric().expect("the signature asks for a number")
    }

    fn rows(&self, lowerer: &mut Lowerer, position: usize) -> Values {
        let Operand { place, ty } = &self.arguments[position];
        match ty.numeric() {
            Some(numeric) => lowerer.rows(place, numeric),
            None => Values::from_elem(lowerer.load(place, *ty), 1),
        }
    }

    /// A scalar, vector or handle.
    fn value(&self, lowerer: &mut Lowerer, position: usize) -> Value {
        lowerer.load(&self.arguments[position].place, self.arguments[position].ty)
    }

    fn values<const COUNT: usize>(&self, lowerer: &mut Lowerer) -> [Value; COUNT] {
        std::array::from_fn(|position| self.value(lowerer, position))
    }

    /// Sets an `out` argument, if the call has it.
    fn write(&self, lowerer: &mut Lowerer, position: usize, value: &Place) {
        if let Some(Operand { place, ty }) = self.arguments.get(position) {
            lowerer.store(place, *ty, value);
        }
    }

    /// Sets an `out` argument to a function of each row of the first argument.
    fn write_rows(
        &self,
        lowerer: &mut Lowerer,
        position: usize,
        row: impl Fn(&mut Builder, Value) -> Value,
    ) {
        let rows: Values =
            self.rows(lowerer, 0).into_iter().map(|value| row(&mut lowerer.ir, value)).collect();
        self.write(lowerer, position, &Place::of_rows(&rows, self.numeric(0).shape));
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(move |&position| self.parameters[position].role == role)
    }
}

/// The result of an intrinsic that has none.
fn nothing(lowerer: &mut Lowerer) -> Place {
    lowerer.undefined(Ty::Void)
}
