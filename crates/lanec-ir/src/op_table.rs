//! The operation table: one row defines an operation's name, typing, immediates, traits and
//! folding.

use crate::scalar::{Folded, Truncated};
use crate::{Field, OpInfo, Pattern, Scalar, Traits, Type};

macro_rules! operations {
    (@fold) => { None };
    (@fold $($argument:ident),* => $rule:expr) => {
        Some(|arguments, ty| {
            let &[$($argument),*] = arguments else { return None };
            Folded::into_scalar($rule, ty)
        })
    };
    ($(
        $(#[$category_doc:meta])*
        $category:ident {$(
            $(#[$doc:meta])*
            $op:ident $name:literal $(<$($field:ident),*>)? ($($operand:ident),*) -> $result:ident
            [$($trait:ident)*] $(|$($argument:ident),*| $rule:expr)?;
        )*}
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Op { $($($(#[$doc])* $op,)*)* }

        /// The part of the table that an operation is in. A writer hands each to its own code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Category { $($(#[$category_doc])* $category),* }

        static TABLE: [OpInfo; Op::ALL.len()] = [$($(OpInfo {
            name: $name,
            category: Category::$category,
            result: Pattern::$result,
            operands: &[$(Pattern::$operand),*],
            fields: Field::in_order(&[$($(Field::$field),*)?]),
            traits: Traits::empty()$(.union(Traits::$trait))*,
            fold: operations!(@fold $($($argument),* => $rule)?),
        },)*)*];

        impl Op {
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];

            pub fn info(self) -> &'static OpInfo {
                &TABLE[self as usize]
            }
        }
    };
}

operations! {
    /// Values that no region lists.
    Floating {
        Scalar "scalar" <Bits> () -> Numbers [FLOATING];
        /// A vector, array or struct of constants.
        Composite "composite" (Rest) -> Any [FLOATING];
        /// A null pointer or an aggregate of zeros. Numbers are always a `Scalar` or a `Composite`.
        Zero "zero" () -> Any [FLOATING];
        Undefined "undefined" () -> Any [FLOATING];
        /// The address of a global variable.
        Address "address" <Global> () -> Pointer [FLOATING];
        /// The value of a specialisation constant.
        Specialized "specialized" <Global> () -> Numbers [FLOATING];
        /// A parameter of a region, or a result of a construct.
        Parameter "parameter" () -> Any [];
    }

    /// Control flow. A construct's results are `Parameter`s, so the instruction itself has no
    /// value.
    Control {
        /// Two regions: then and else.
        If "if" <Construct, Hint> (Bool) -> Void [CONSTRUCT];
        /// A region for each set of cases, and last the default. None falls into the next.
        Switch "switch" <Construct, Hint> (Int) -> Void [CONSTRUCT];
        /// Two regions. The body takes the operands, and later those of `Repeat`. The continuing
        /// region takes the operands of `Continue`, also sees the body's parameters, and is left
        /// only by the `Repeat` that ends it.
        Loop "loop" <Construct, Hint> (Rest) -> Void [CONSTRUCT];
        /// One region.
        Block "block" <Construct, Hint> () -> Void [CONSTRUCT];
        /// Leaves an enclosing construct with its results. The lanes that entered it run together
        /// again there.
        Exit "exit" <Construct> (Rest) -> Void [TERMINATOR];
        /// Goes from anywhere in a loop's body to its continuing region.
        Continue "continue" <Construct> (Rest) -> Void [TERMINATOR];
        Repeat "repeat" <Construct> (Rest) -> Void [TERMINATOR];
        Return "return" (Rest) -> Void [TERMINATOR];
        Unreachable "unreachable" () -> Void [TERMINATOR];
    }

    /// Making and taking apart vectors and aggregates, and choosing between values.
    Composite {
        /// One operand for each component, element or member.
        Construct "construct" (Rest) -> Any [];
        Extract "extract" <Index> (Any) -> Any [];
        Insert "insert" <Index> (Same, Any) -> Any [];
        /// A vector made of components of one vector.
        Swizzle "swizzle" <Components> (Numbers) -> Numbers [];
        /// The component of a vector at a run-time index.
        ExtractComponent "extract_component" (Numbers, Int) -> Numbers [];
        /// Vector, new component, index.
        InsertComponent "insert_component" (Same, Numbers, Int) -> Numbers [];
        /// Chooses between numbers, pointers or handles. The condition has as many components as
        /// the result.
        Select "select" (Bools, Same, Same) -> Any [COMPONENTWISE];
        /// Its operand, whose whole computation must be exact. The optimiser removes it once it has
        /// acted on that.
        Precise "precise" (Same) -> Any [WRITES];
        /// Its operand, from which the index of a resource may come that differs between lanes. The
        /// optimiser removes it once it has marked those resources.
        NonUniform "non_uniform" (Same) -> Any [];
    }

    /// Integers, which wrap, and booleans.
    Integer {
        Add "add" (Same, Same) -> Ints [COMPONENTWISE COMMUTATIVE] |a, b| a.bits.wrapping_add(b.bits);
        Subtract "sub" (Same, Same) -> Ints [COMPONENTWISE] |a, b| a.bits.wrapping_sub(b.bits);
        Multiply "mul" (Same, Same) -> Ints [COMPONENTWISE COMMUTATIVE] |a, b| a.bits.wrapping_mul(b.bits);
        SignedDivide "sdiv" (Same, Same) -> Ints [COMPONENTWISE PARTIAL] |a, b| a.signed().checked_div(b.signed());
        UnsignedDivide "udiv" (Same, Same) -> Ints [COMPONENTWISE PARTIAL] |a, b| a.bits.checked_div(b.bits);
        /// Has the sign of the dividend.
        SignedRemainder "srem" (Same, Same) -> Ints [COMPONENTWISE PARTIAL] |a, b| a.signed().checked_rem(b.signed());
        UnsignedRemainder "urem" (Same, Same) -> Ints [COMPONENTWISE PARTIAL] |a, b| a.bits.checked_rem(b.bits);
        And "and" (Same, Same) -> Bits [COMPONENTWISE COMMUTATIVE] |a, b| a.bits & b.bits;
        Or "or" (Same, Same) -> Bits [COMPONENTWISE COMMUTATIVE] |a, b| a.bits | b.bits;
        Xor "xor" (Same, Same) -> Bits [COMPONENTWISE COMMUTATIVE] |a, b| a.bits ^ b.bits;
        Not "not" (Same) -> Bits [COMPONENTWISE] |a| !a.bits;
        /// A shift by the width or more gives an unspecified value, so front ends mask the count.
        ShiftLeft "shl" (Same, Same) -> Ints [COMPONENTWISE] |a, b| a.bits << shift_count(b);
        SignedShiftRight "ashr" (Same, Same) -> Ints [COMPONENTWISE] |a, b| a.signed() >> shift_count(b);
        UnsignedShiftRight "lshr" (Same, Same) -> Ints [COMPONENTWISE] |a, b| a.bits >> shift_count(b);
        Abs "abs" (Same) -> Ints [COMPONENTWISE] |a| a.signed().unsigned_abs();
        SignedMin "smin" (Same, Same) -> Ints [COMPONENTWISE COMMUTATIVE] |a, b| a.signed().min(b.signed());
        SignedMax "smax" (Same, Same) -> Ints [COMPONENTWISE COMMUTATIVE] |a, b| a.signed().max(b.signed());
        UnsignedMin "umin" (Same, Same) -> Ints [COMPONENTWISE COMMUTATIVE] |a, b| a.bits.min(b.bits);
        UnsignedMax "umax" (Same, Same) -> Ints [COMPONENTWISE COMMUTATIVE] |a, b| a.bits.max(b.bits);
        ReverseBits "reverse_bits" (Same) -> Ints [COMPONENTWISE] |a| a.bits.reverse_bits() >> (64 - a.width());
        /// Takes any width and gives `i32` components, as do the three after it.
        CountBits "count_bits" (Ints) -> Ints [COMPONENTWISE] |a| u64::from(a.bits.count_ones());
        /// The index of the lowest set bit, or -1.
        LowestBit "lowest_bit" (Ints) -> Ints [COMPONENTWISE] |a| highest_bit(a.bits & a.bits.wrapping_neg());
        /// The index of the highest set bit, or -1.
        UnsignedHighestBit "uhighest_bit" (Ints) -> Ints [COMPONENTWISE] |a| highest_bit(a.bits);
        /// The index of the highest bit that differs from the sign, or -1.
        SignedHighestBit "shighest_bit" (Ints) -> Ints [COMPONENTWISE] |a| highest_bit((a.signed() ^ (a.signed() >> 63)) as u64);
        /// The dot product of the four bytes of two words, added to a third.
        SignedDot4Add "sdot4_add" (I32, I32, I32) -> I32 [] |a, b, c| dot4(a, b, |byte| (byte as i8).into()) + c.signed();
        UnsignedDot4Add "udot4_add" (I32, I32, I32) -> I32 [] |a, b, c| dot4(a, b, i64::from) + c.signed();
    }

    /// Comparisons. Pointers are compared as integers.
    Comparison {
        Equal "eq" (Bits, First) -> Bools [COMPONENTWISE COMMUTATIVE] |a, b| a.bits == b.bits;
        NotEqual "ne" (Bits, First) -> Bools [COMPONENTWISE COMMUTATIVE] |a, b| a.bits != b.bits;
        SignedLess "slt" (Ints, First) -> Bools [COMPONENTWISE] |a, b| a.signed() < b.signed();
        SignedLessEqual "sle" (Ints, First) -> Bools [COMPONENTWISE] |a, b| a.signed() <= b.signed();
        UnsignedLess "ult" (Ints, First) -> Bools [COMPONENTWISE] |a, b| a.bits < b.bits;
        UnsignedLessEqual "ule" (Ints, First) -> Bools [COMPONENTWISE] |a, b| a.bits <= b.bits;
        FloatEqual "feq" (Floats, First) -> Bools [COMPONENTWISE COMMUTATIVE] |a, b| a.float() == b.float();
        /// The only float comparison that is true of a NaN.
        FloatNotEqual "fne" (Floats, First) -> Bools [COMPONENTWISE COMMUTATIVE] |a, b| a.float() != b.float();
        FloatLess "flt" (Floats, First) -> Bools [COMPONENTWISE] |a, b| a.float() < b.float();
        FloatLessEqual "fle" (Floats, First) -> Bools [COMPONENTWISE] |a, b| a.float() <= b.float();
        IsNan "is_nan" (Floats) -> Bools [COMPONENTWISE] |a| a.float().is_nan();
        IsInfinite "is_infinite" (Floats) -> Bools [COMPONENTWISE] |a| a.float().is_infinite();
    }

    /// Float arithmetic.
    Float {
        FloatAdd "fadd" (Same, Same) -> Floats [COMPONENTWISE COMMUTATIVE] |a, b| a.float() + b.float();
        FloatSubtract "fsub" (Same, Same) -> Floats [COMPONENTWISE] |a, b| a.float() - b.float();
        FloatMultiply "fmul" (Same, Same) -> Floats [COMPONENTWISE COMMUTATIVE] |a, b| a.float() * b.float();
        FloatDivide "fdiv" (Same, Same) -> Floats [COMPONENTWISE] |a, b| a.float() / b.float();
        /// Has the sign of the dividend.
        FloatRemainder "frem" (Same, Same) -> Floats [COMPONENTWISE] |a, b| a.float() % b.float();
        FloatNegate "fneg" (Same) -> Floats [COMPONENTWISE] |a| a.bits ^ a.sign_bit();
        FloatAbs "fabs" (Same) -> Floats [COMPONENTWISE] |a| a.bits & !a.sign_bit();
        /// Gives the other operand when one is a NaN, as does `FloatMax`.
        FloatMin "fmin" (Same, Same) -> Floats [COMPONENTWISE COMMUTATIVE] |a, b| a.float().min(b.float());
        FloatMax "fmax" (Same, Same) -> Floats [COMPONENTWISE COMMUTATIVE] |a, b| a.float().max(b.float());
        /// Clamps to the range from 0 to 1; a NaN gives 0.
        Saturate "saturate" (Same) -> Floats [COMPONENTWISE] |a| if a.float() > 0.0 { a.float().min(1.0) } else { 0.0 };
        /// `a * b + c`, rounded once.
        FusedMultiplyAdd "fma" (Same, Same, Same) -> Floats [COMPONENTWISE] |a, b, c| fused_multiply_add(a, b, c);
        /// `a * b + c`, rounded once or twice as the device prefers.
        MultiplyAdd "fmad" (Same, Same, Same) -> Floats [COMPONENTWISE] |a, b, c| fused_multiply_add(a, b, c);
        /// The dot product of two vectors.
        Dot "dot" (Floats, First) -> Float [COMMUTATIVE];
        Floor "floor" (Same) -> Floats [COMPONENTWISE] |a| a.float().floor();
        Ceiling "ceil" (Same) -> Floats [COMPONENTWISE] |a| a.float().ceil();
        RoundToZero "round_to_zero" (Same) -> Floats [COMPONENTWISE] |a| a.float().trunc();
        RoundToEven "round_to_even" (Same) -> Floats [COMPONENTWISE] |a| a.float().round_ties_even();
        /// `a - floor(a)`
        Fraction "fraction" (Same) -> Floats [COMPONENTWISE] |a| a.float() - a.float().floor();
        SquareRoot "sqrt" (Same) -> Floats [COMPONENTWISE] |a| a.float().sqrt();
    }

    /// Functions as accurate as a graphics API asks. Those that OpenCL holds to a bound are
    /// `Library` calls.
    Transcendental {
        InverseSquareRoot "rsqrt" (Same) -> Floats [COMPONENTWISE] |a| 1.0 / a.float().sqrt();
        Exp2 "exp2" (Same) -> Floats [COMPONENTWISE] |a| libm::exp2(a.float());
        Log2 "log2" (Same) -> Floats [COMPONENTWISE] |a| libm::log2(a.float());
        Exp "exp" (Same) -> Floats [COMPONENTWISE] |a| libm::exp(a.float());
        Log "log" (Same) -> Floats [COMPONENTWISE] |a| libm::log(a.float());
        /// `exp2(b * log2(a))`
        Power "pow" (Same, Same) -> Floats [COMPONENTWISE] |a, b| (a.float() >= 0.0).then(|| libm::pow(a.float(), b.float()));
        Sin "sin" (Same) -> Floats [COMPONENTWISE] |a| libm::sin(a.float());
        Cos "cos" (Same) -> Floats [COMPONENTWISE] |a| libm::cos(a.float());
        Tan "tan" (Same) -> Floats [COMPONENTWISE] |a| libm::tan(a.float());
        Asin "asin" (Same) -> Floats [COMPONENTWISE] |a| libm::asin(a.float());
        Acos "acos" (Same) -> Floats [COMPONENTWISE] |a| libm::acos(a.float());
        Atan "atan" (Same) -> Floats [COMPONENTWISE] |a| libm::atan(a.float());
        Atan2 "atan2" (Same, Same) -> Floats [COMPONENTWISE] |y, x| libm::atan2(y.float(), x.float());
        Sinh "sinh" (Same) -> Floats [COMPONENTWISE] |a| libm::sinh(a.float());
        Cosh "cosh" (Same) -> Floats [COMPONENTWISE] |a| libm::cosh(a.float());
        Tanh "tanh" (Same) -> Floats [COMPONENTWISE] |a| libm::tanh(a.float());
    }

    /// Conversions. Booleans become numbers by `Select`.
    Conversion {
        Truncate "truncate" (Ints) -> Ints [COMPONENTWISE] |a| a.bits;
        ZeroExtend "zero_extend" (Ints) -> Ints [COMPONENTWISE] |a| a.bits;
        SignExtend "sign_extend" (Ints) -> Ints [COMPONENTWISE] |a| a.signed();
        FloatConvert "fconvert" (Floats) -> Floats [COMPONENTWISE] |a| a.float();
        /// Rounds towards zero. A value out of range gives an unspecified one.
        FloatToSigned "float_to_signed" (Floats) -> Ints [COMPONENTWISE] |a| Truncated { value: a.float(), signed: true };
        FloatToUnsigned "float_to_unsigned" (Floats) -> Ints [COMPONENTWISE] |a| Truncated { value: a.float(), signed: false };
        SignedToFloat "signed_to_float" (Ints) -> Floats [COMPONENTWISE] |a| i128::from(a.signed());
        UnsignedToFloat "unsigned_to_float" (Ints) -> Floats [COMPONENTWISE] |a| i128::from(a.bits);
        /// Between integers and floats of the same total size. Component 0 holds the low bits.
        Bitcast "bitcast" (Numbers) -> Numbers [];
        /// An `f32` to the bits of a half in the low end of an `i32`, on devices without 16-bit
        /// types too.
        PackHalf "pack_half" (Floats) -> Ints [COMPONENTWISE] |a| Scalar::from_float(Type::F16, a.float()).bits;
        UnpackHalf "unpack_half" (Ints) -> Floats [COMPONENTWISE] |a| Scalar::new(Type::F16, a.bits).float();
        PointerToInt "pointer_to_int" (Pointer) -> Int [];
        IntToPointer "int_to_pointer" (Int) -> Pointer [];
        /// Casts a pointer to or from the generic space.
        SpaceCast "space_cast" (Pointer) -> Pointer [];
    }

    /// Addresses, loads and stores.
    Memory {
        /// Uninitialised memory of a type and alignment, which lives until its region is left.
        Local "local" <AccessedType, LocalAlignment> () -> Pointer [ALLOCATES];
        /// The address of a member of the struct that the pointer points to.
        Member "member" <AccessedType, Member> (Same) -> Pointer [];
        /// The address of an element of the array or vector that the pointer points to. The index
        /// is signed.
        Element "element" <AccessedType> (Same, Int) -> Pointer [];
        /// Steps over a signed number of objects of a type. Only where pointers are addresses.
        Offset "offset" <AccessedType> (Same, Int) -> Pointer [];
        /// In buffers, interfaces and ray data only scalars and vectors are loaded and stored.
        Load "load" <Alignment> (Pointer) -> Any [READS PARTIAL];
        Store "store" <Alignment> (Pointer, Any) -> Void [WRITES];
        /// Target, source and byte count, with the two alignments. The ranges are the same or do
        /// not overlap.
        CopyBytes "copy_bytes" <Alignment, SourceAlignment> (Pointer, Pointer, Int) -> Void [READS WRITES];
    }

    /// Atomics, fences and barriers.
    Synchronization {
        /// The last two operands of each atomic are its `Scope` and `Ordering`.
        AtomicLoad "atomic_load" (Pointer, I32, I32) -> Any [READS WRITES];
        AtomicStore "atomic_store" (Pointer, Any, I32, I32) -> Void [READS WRITES];
        /// Gives the old value.
        Atomic "atomic" <AtomicOp> (Pointer, Same, I32, I32) -> Any [READS WRITES];
        /// Pointer, expected, desired, scope, ordering, and the ordering on failure. Compares bits;
        /// gives the old value.
        CompareExchange "compare_exchange" (Pointer, Same, Same, I32, I32, I32) -> Any [READS WRITES];
        /// `Scope`, `Ordering`, `FencedMemory`.
        Fence "fence" (I32, I32, I32) -> Void [READS WRITES];
        /// The `Scope` that waits, then the operands of a fence.
        Barrier "barrier" (I32, I32, I32, I32) -> Void [READS WRITES CONVERGENT];
        /// Direct3D's general barrier. With an operand it orders only that resource or those records.
        ScopedBarrier "scoped_barrier" <BarrierMemory, BarrierScope> (Rest) -> Void [READS WRITES CONVERGENT];
    }

    /// The handles of resources, and the operations on buffers.
    Buffer {
        /// The handle of a global resource. An array of them takes one `i32` index.
        Resource "resource" <Global> (Rest) -> Handle [PARTIAL];
        /// A handle from the descriptor heap, or the sampler heap for a sampler. The immediate is 1
        /// if it is coherent.
        HeapResource "heap_resource" <IsCoherent> (I32) -> Handle [PARTIAL];
        /// The address of a buffer's contents.
        Contents "contents" (Handle) -> Pointer [];
        /// The address of a byte in a byte-address buffer. A scalar or vector of any type may be
        /// accessed there.
        ByteAddress "byte_address" (Handle, I32) -> Pointer [];
        /// The address of a byte in an element of a structured buffer, used like a `ByteAddress`.
        ElementByteAddress "element_byte_address" (Handle, I32, I32) -> Pointer [];
        /// Reads one 16-byte register of a constant buffer as an array, for a target that reads no less.
        LoadRegister "load_register" <FirstRegister> (Handle, I32) -> Any [PARTIAL];
        /// The number of elements, or of bytes in a byte-address buffer.
        BufferLength "buffer_length" (Handle) -> I32 [PARTIAL];
        /// The status, for `IsResident`, of reading as many bytes as the immediate says at an
        /// element or a byte offset.
        BufferStatus "buffer_status" <ByteCount> (Handle, I32) -> I32 [READS PARTIAL];
        /// Gives the counter's old value.
        IncrementCounter "increment_counter" (Handle) -> I32 [READS WRITES];
        /// Gives the counter's new value.
        DecrementCounter "decrement_counter" (Handle) -> I32 [READS WRITES];
    }

    /// Textures and typed buffers.
    Image {
        /// Samples at a level that derivatives choose. Like the next three it gives four components
        /// (one where it compares, except in a gather), or a tuple of those and an `i32` status for
        /// `IsResident`.
        ImageSample "image_sample" <ImageMask> (Handle, Rest) -> Any [READS PARTIAL CONVERGENT];
        /// Samples with a level or gradients.
        ImageSampleLevel "image_sample_level" <ImageMask> (Handle, Rest) -> Any [READS PARTIAL];
        /// The second immediate is the component.
        ImageGather "image_gather" <ImageMask, Gathered> (Handle, Rest) -> Any [READS PARTIAL];
        /// Gathers four texels as the bits that they are stored in.
        ImageGatherRaw "image_gather_raw" <ImageMask> (Handle, Rest) -> Any [READS PARTIAL];
        /// Notes what a sample would read in a feedback map, which is the `texel` operand.
        ImageFeedback "image_feedback" <ImageMask> (Handle, Rest) -> Void [WRITES CONVERGENT];
        ImageLoad "image_load" <ImageMask> (Handle, Rest) -> Any [READS PARTIAL];
        ImageStore "image_store" <ImageMask> (Handle, Rest) -> Void [WRITES];
        /// The address of a texel, for atomics.
        TexelAddress "texel_address" <ImageMask> (Handle, Rest) -> Pointer [];
        /// Takes a level exactly when the image can have several.
        ImageSize "image_size" <ImageMask> (Handle, Rest) -> Ints [PARTIAL];
        ImageLevelCount "image_level_count" (Handle) -> I32 [PARTIAL];
        ImageSampleCount "image_sample_count" (Handle) -> I32 [PARTIAL];
        /// The level that sampling would use, clamped and not, as two components.
        ImageLevelOfDetail "image_level_of_detail" <ImageMask> (Handle, Rest) -> Floats [PARTIAL CONVERGENT];
        /// Where a sample lies in its pixel, of an image if one follows the index and else of the
        /// render target.
        SamplePosition "sample_position" (I32, Rest) -> Floats [PARTIAL];
        IsResident "is_resident" (I32) -> Bool [];
    }

    /// Calls, and the values that the system gives.
    System {
        Call "call" <Callee> (Rest) -> Any [READS WRITES CONVERGENT];
        Builtin "builtin" <Builtin> () -> Any [READS];
    }

    /// Waves and quads, over the lanes that are active.
    Wave {
        WaveIsFirst "wave_is_first" () -> Bool [CONVERGENT];
        WaveAll "wave_all" (Bool) -> Bool [CONVERGENT WAVE_UNIFORM];
        WaveAny "wave_any" (Bool) -> Bool [CONVERGENT WAVE_UNIFORM];
        WaveAllEqual "wave_all_equal" (Numbers) -> Bools [CONVERGENT WAVE_UNIFORM COMPONENTWISE];
        /// Four `i32` components.
        WaveBallot "wave_ballot" (Bool) -> Ints [CONVERGENT WAVE_UNIFORM];
        WaveCount "wave_count" (Bool) -> I32 [CONVERGENT WAVE_UNIFORM];
        /// Counts in the lanes below this one.
        WavePrefixCount "wave_prefix_count" (Bool) -> I32 [CONVERGENT];
        WaveReadFirst "wave_read_first" (Same) -> Numbers [CONVERGENT WAVE_UNIFORM];
        /// The index may differ between lanes.
        WaveRead "wave_read" (Same, I32) -> Numbers [CONVERGENT];
        WaveReduce "wave_reduce" <Reduction> (Same) -> Numbers [CONVERGENT WAVE_UNIFORM COMPONENTWISE];
        /// Combines the lanes below this one.
        WavePrefix "wave_prefix" <Reduction> (Same) -> Numbers [CONVERGENT COMPONENTWISE];
        /// The ballot of the lanes that hold the same bits as this one.
        WaveMatch "wave_match" (Numbers) -> Ints [CONVERGENT];
        /// `WavePrefix` among the lanes of a ballot, which partitions the wave.
        WaveMultiPrefix "wave_multi_prefix" <Reduction> (Same, Ints) -> Numbers [CONVERGENT];
        QuadRead "quad_read" (Same, I32) -> Numbers [CONVERGENT];
        QuadSwap "quad_swap" <QuadDirection> (Same) -> Numbers [CONVERGENT COMPONENTWISE];
    }

    /// Differences between the lanes of a quad.
    Derivative {
        Derivative "derivative" <DerivativeKind> (Same) -> Floats [CONVERGENT COMPONENTWISE];
    }

    /// The operations of single graphics stages.
    Stage {
        /// Turns the pixel into a helper lane. Execution goes on.
        Discard "discard" () -> Void [WRITES];
        IsHelperLane "is_helper_lane" () -> Bool [READS CONVERGENT];
        /// Each of these three reads an `Input` address anew.
        InterpolateAtCentroid "interpolate_at_centroid" (Pointer) -> Floats [PARTIAL DIVERGENT];
        InterpolateAtSample "interpolate_at_sample" (Pointer, I32) -> Floats [PARTIAL DIVERGENT];
        /// The offset is two `i32` components, in sixteenths of a pixel.
        InterpolateAtOffset "interpolate_at_offset" (Pointer, Ints) -> Floats [PARTIAL DIVERGENT];
        /// The immediate is the stream. Outputs are undefined afterwards.
        EmitVertex "emit_vertex" <Stream> () -> Void [READS WRITES];
        EndPrimitive "end_primitive" <Stream> () -> Void [WRITES];
        /// Vertices and primitives.
        SetMeshCounts "set_mesh_counts" (I32, I32) -> Void [WRITES CONVERGENT];
        /// Three group counts and the address of a `TaskPayload` global. A `Return` follows it.
        DispatchMesh "dispatch_mesh" (I32, I32, I32, Pointer) -> Void [READS WRITES CONVERGENT];
    }

    /// Ray-tracing pipelines and ray queries.
    Ray {
        /// Structure, flags, mask, hit group offset and stride, miss index, origin, min, direction,
        /// max, and the address of a `RayPayload` global.
        TraceRay "trace_ray" (Handle, I32, I32, I32, I32, I32, Floats, F32, Floats, F32, Pointer) -> Void [READS WRITES];
        /// Distance, kind, and the address of a `HitAttribute` global.
        ReportHit "report_hit" (F32, I32, Pointer) -> Bool [READS WRITES];
        CallShader "call_shader" (I32, Pointer) -> Void [READS WRITES];
        IgnoreHit "ignore_hit" () -> Void [READS WRITES TERMINATOR];
        AcceptHitAndEndSearch "accept_hit_and_end_search" () -> Void [READS WRITES TERMINATOR];
        /// The immediate holds ray flags that every trace of this query has; `RayQueryStart`
        /// repeats them.
        RayQueryNew "ray_query_new" <RayFlags, QueryFlags> () -> Handle [ALLOCATES];
        /// Query, structure, flags, mask, origin, min, direction, max.
        RayQueryStart "ray_query_start" (Handle, Handle, I32, I32, Floats, F32, Floats, F32) -> Void [WRITES];
        RayQueryProceed "ray_query_proceed" (Handle) -> Bool [READS WRITES];
        RayQueryAbort "ray_query_abort" (Handle) -> Void [WRITES];
        RayQueryCommitTriangle "ray_query_commit_triangle" (Handle) -> Void [WRITES];
        RayQueryCommitProcedural "ray_query_commit_procedural" (Handle, F32) -> Void [WRITES];
        /// The second immediate is 1 for the committed hit and 0 for the candidate.
        RayQueryGet "ray_query_get" <RayProperty, IsCommitted> (Handle) -> Any [READS PARTIAL];
    }

    /// Hit objects, and the reordering of threads by them.
    Hit {
        HitNop "hit_nop" () -> Any [];
        /// Flags, miss index, origin, min, direction and max.
        HitMiss "hit_miss" (I32, I32, Floats, F32, Floats, F32) -> Any [];
        /// The committed hit of a query. A kind and the address of a `HitAttribute` global may follow.
        HitFromQuery "hit_from_query" (Handle, Rest) -> Any [READS WRITES];
        /// Takes what `TraceRay` does, and runs no closest-hit or miss shader.
        HitTrace "hit_trace" (Handle, I32, I32, I32, I32, I32, Floats, F32, Floats, F32, Pointer) -> Any [READS WRITES];
        /// Runs the hit's shader with a `RayPayload` global.
        HitInvoke "hit_invoke" (Any, Pointer) -> Void [READS WRITES];
        HitGet "hit_get" <HitProperty> (Any) -> Any [];
        /// Fills a `HitAttribute` global.
        HitAttributes "hit_attributes" (Any, Pointer) -> Void [READS WRITES];
        HitWithShader "hit_with_shader" (Same, I32) -> Any [];
        /// The word at a byte offset in the shader record of the hit.
        HitRecordWord "hit_record_word" (Any, I32) -> I32 [READS PARTIAL];
        /// A hit, a hint, and how many of the hint's low bits count.
        Reorder "reorder" (Any, I32, I32) -> Void [READS WRITES CONVERGENT];
    }

    /// The records and outputs of a work graph's nodes.
    Graph {
        NodeInput "node_input" () -> Any [];
        NodeOutput "node_output" <Index> () -> Any [];
        /// One output of an array of them.
        NodeElement "node_element" (Any, I32) -> Any [PARTIAL];
        NodeExists "node_exists" (Any) -> Bool [READS];
        /// Allocates a number of records for an output.
        AllocateRecords "allocate_records" (Any, I32) -> Any [READS WRITES CONVERGENT];
        /// Sends a number of empty records to an output.
        CountRecords "count_records" <IsPerThread> (Any, I32) -> Void [READS WRITES CONVERGENT];
        SendRecords "send_records" (Any) -> Void [READS WRITES CONVERGENT];
        RecordAddress "record_address" (Any, I32) -> Pointer [PARTIAL];
        RecordCount "record_count" (Any) -> I32 [READS];
        /// Whether this group is the last to be done with a record that several share.
        FinishSharing "finish_sharing" (Any) -> Bool [READS WRITES CONVERGENT];
    }

    /// The machine's own operations. The immediate indexes the module's strings, and is the name
    /// of an intrinsic of LLVM after `llvm.`. There `$r` stands for the result's type, and `$0` for
    /// that of the first operand.
    Intrinsic {
        /// One that touches no memory. It counts as uniform only with that flag.
        Intrinsic "intrinsic" <Text> (Rest) -> Any [DIVERGENT];
        /// One that reads or writes memory, or other state.
        IntrinsicAccess "intrinsic_access" <Text> (Rest) -> Any [READS WRITES];
        /// One that depends on which lanes run it.
        IntrinsicWave "intrinsic_wave" <Text> (Rest) -> Any [READS WRITES CONVERGENT];
        /// The address of the descriptor that a kernel's image or sampler is.
        HandleAddress "handle_address" (Handle) -> Pointer [];
    }

    /// What only some targets have.
    Special {
        /// Does nothing, but gives a debugger an instruction at which to stop for a statement.
        Stop "stop" () -> Void [ALLOCATES];
        /// The immediate indexes the module's `spirv_instructions`.
        Spirv "spirv" <Index> (Rest) -> Any [READS WRITES CONVERGENT];
        /// The immediate indexes the module's strings, and is the format.
        DebugPrint "debug_print" <Text> (Rest) -> Void [WRITES];
        /// The operand is a `Scope`.
        ReadClock "read_clock" (I32) -> Ints [READS WRITES];
        /// The immediates index the module's strings: the text and the constraints, both as LLVM
        /// spells them. Several outputs make a tuple.
        InlineAssembly "inline_assembly" <Text, Constraints> (Rest) -> Any [READS WRITES CONVERGENT];
        /// A function of the kernel languages' library that touches no memory. The immediates are
        /// for its table to define.
        Library "library" <LibraryRow, LibraryVariant> (Rest) -> Any [];
        /// One that only reads memory.
        LibraryRead "library_read" <LibraryRow, LibraryVariant> (Rest) -> Any [READS PARTIAL];
        /// One that may do anything, alone or with other lanes.
        LibraryEffect "library_effect" <LibraryRow, LibraryVariant> (Rest) -> Any [READS WRITES CONVERGENT];
    }
}

fn shift_count(count: Scalar) -> u64 {
    count.bits % u64::from(count.width())
}

fn highest_bit(bits: u64) -> i64 {
    bits.checked_ilog2().map_or(-1, i64::from)
}

fn dot4(a: Scalar, b: Scalar, widen: fn(u8) -> i64) -> i64 {
    (0..4)
        .map(|byte| widen((a.bits >> (8 * byte)) as u8) * widen((b.bits >> (8 * byte)) as u8))
        .sum()
}

fn fused_multiply_add(a: Scalar, b: Scalar, c: Scalar) -> f64 {
    match a.ty {
        Type::F32 => libm::fmaf(a.float() as f32, b.float() as f32, c.float() as f32).into(),
        _ => libm::fma(a.float(), b.float(), c.float()),
    }
}
