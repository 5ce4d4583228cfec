//! How OpenCL C and SPIR-V number memory scopes, orderings and fence flags, which may be known only
//! at run time.

use lanec_ir::{Builder, FencedMemory, Op, Ordering, Scope, Type, Value};

/// A mapping between the IR's numbers for something and those of OpenCL C or SPIR-V.
#[derive(Clone, Copy)]
pub struct Encoding {
    pairs: &'static [(u32, u32)],
    /// The bits of the external word that hold the number, or `None` where each pair is a flag of
    /// its own.
    mask: Option<u32>,
}

/// Contributes `gives` to a result if the input, under `mask`, is `equals`.
#[derive(Clone, Copy)]
pub struct Term {
    pub mask: u32,
    pub equals: u32,
    pub gives: u32,
}

impl Encoding {
    pub const OPENCL_SCOPE: Encoding = Encoding { pairs: &scopes([0, 4, 1, 2, 3]), mask: Some(!0) };
    pub const SPIRV_SCOPE: Encoding = Encoding { pairs: &scopes([4, 3, 2, 1, 0]), mask: Some(!0) };
    pub(crate) const OPENCL_ORDERING: Encoding =
        Encoding { pairs: &orderings([0, 2, 3, 4, 5]), mask: Some(!0) };
    /// SPIR-V's memory semantics are this ordering and the storage classes below. OpenCL's fence
    /// flags are those of the IR. See
    /// <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#Memory_Semantics_-id->.
    pub const SPIRV_ORDERING: Encoding =
        Encoding { pairs: &orderings([0, 2, 4, 8, 16]), mask: Some(0x1e) };
    pub const SPIRV_FENCE: Encoding = Encoding {
        pairs: &[
            (FencedMemory::WORKGROUP.bits(), 0x100),
            (FencedMemory::DEVICE.bits(), 0x200),
            (FencedMemory::IMAGE.bits(), 0x800),
        ],
        mask: None,
    };

    /// The terms that translate the IR's number to the external one.
    pub fn encoding_terms(self) -> impl Iterator<Item = Term> {
        self.pairs.iter().map(move |&(ir, outer)| Term {
            mask: self.mask.map_or(ir, |_| !0),
            equals: ir,
            gives: outer,
        })
    }

    pub fn decoding_terms(self) -> impl Iterator<Item = Term> {
        self.pairs.iter().map(move |&(ir, outer)| Term {
            mask: self.mask.unwrap_or(outer),
            equals: outer,
            gives: ir,
        })
    }

    pub fn encode(self, builder: &mut Builder, value: Value) -> Value {
        apply(builder, self.encoding_terms(), value)
    }

    pub fn decode(self, builder: &mut Builder, value: Value) -> Value {
        apply(builder, self.decoding_terms(), value)
    }
}

impl Term {
    pub fn evaluate(terms: impl Iterator<Item = Term>, input: u32) -> u32 {
        terms
            .filter(|term| input & term.mask == term.equals)
            .fold(0, |bits, term| bits | term.gives)
    }
}

const fn scopes(outer: [u32; 5]) -> [(u32, u32); 5] {
    use Scope::*;
    paired([Invocation as u32, Wave as u32, Workgroup as u32, Device as u32, System as u32], outer)
}

const fn orderings(outer: [u32; 5]) -> [(u32, u32); 5] {
    use Ordering::*;
    paired(
        [
            Relaxed as u32,
            Acquire as u32,
            Release as u32,
            AcquireRelease as u32,
            SequentiallyConsistent as u32,
        ],
        outer,
    )
}

const fn paired(ir: [u32; 5], outer: [u32; 5]) -> [(u32, u32); 5] {
    [(ir[0], outer[0]), (ir[1], outer[1]), (ir[2], outer[2]), (ir[3], outer[3]), (ir[4], outer[4])]
}

fn apply(builder: &mut Builder, terms: impl Iterator<Item = Term>, value: Value) -> Value {
    if let Some(constant) = builder.function.scalar(value) {
        return builder.i32(Term::evaluate(terms, constant.bits as u32));
    }
    let value = builder.resize(value, Type::I32, false);
    let zero = builder.i32(0);
    terms.filter(|term| term.gives != 0).fold(zero, |result, term| {
        let masked = builder.binary_with(Op::And, value, term.mask.into());
        let equals = builder.i32(term.equals);
        let gives = builder.i32(term.gives);
        let matches = builder.compare(Op::Equal, masked, equals);
        let part = builder.select(matches, gives, zero);
        builder.binary(Op::Or, result, part)
    })
}
