//! The intrinsics of LLVM that the device library and `__builtin_amdgcn_*` leave in the IR:
//! <https://llvm.org/docs/LangRef.html#intrinsic-functions>.

use std::f64::consts::LOG10_2;

use lanec_ir::{AddressSpace, Flags, Op, Type, Value};
use lanec_opt::{Divergence, Uniformity};
use smallvec::SmallVec;

use super::floats::for_type;
use super::{Number, Selector};
use crate::isa::LANES;
use crate::isa::Opcode::{self, *};
use crate::mir::{Bank, Instruction, Modifiers, Operands, tuple};
use crate::program::{Context, Input};

/// An intrinsic's name without the types at its end.
pub(crate) fn stem(name: &str) -> &str {
    let is_type = |part: &str| {
        let sized = part.strip_prefix(['v', 'i', 'f', 'p']).or(part.strip_prefix("bf"));
        part.starts_with('$')
            || sized.is_some_and(|size| size.starts_with(|it: char| it.is_ascii_digit()))
    };
    match name.rsplit_once('.') {
        // These names end in types of their own.
        Some(("amdgcn.mul" | "amdgcn.cvt.pk" | "amdgcn.cvt.pknorm", _)) => name,
        Some((rest, _)) if rest.ends_with("16x16x16") => name,
        Some((rest, last)) if is_type(last) => stem(rest),
        _ => name,
    }
}

/// The middle takes any intrinsic to differ between lanes. Here most are known not to.
pub(super) fn divergence_of(
    context: &Context,
    function: &lanec_ir::Function,
    is_kernel: bool,
) -> Divergence {
    const OF_LANES: [&str; 4] =
        ["amdgcn.mbcnt", "amdgcn.workitem", "amdgcn.wmma", "amdgcn.inverse.ballot"];
    Divergence::with_intrinsics(&context.module.types, function, is_kernel, &|intrinsic| {
        match context.stem(intrinsic) {
            "amdgcn.ballot" | "amdgcn.readlane" | "amdgcn.readfirstlane" => Uniformity::Uniform,
            stem if OF_LANES.iter().any(|prefix| stem.starts_with(prefix)) => Uniformity::Divergent,
            _ if intrinsic.op == Op::Intrinsic => Uniformity::AsOperands,
            _ => Uniformity::Divergent,
        }
    })
}

/// The intrinsics that are one vector instruction on their operands, by the first operand's type.
/// A half is computed as a single.
fn counterpart(stem: &str, ty: Type) -> Option<Opcode> {
    let (single, double) =
        match stem.strip_prefix("amdgcn.").or((stem == "ldexp").then_some(stem))? {
            "ldexp" => (v_ldexp_f32, Some(v_ldexp_f64)),
            "frexp.mant" => (v_frexp_mant_f32, Some(v_frexp_mant_f64)),
            "frexp.exp" => (v_frexp_exp_i32_f32, Some(v_frexp_exp_i32_f64)),
            "rcp" => (v_rcp_f32, Some(v_rcp_f64)),
            "rsq" => (v_rsq_f32, Some(v_rsq_f64)),
            "sqrt" => (v_sqrt_f32, Some(v_sqrt_f64)),
            "trig.preop" if ty == Type::F64 => return Some(v_trig_preop_f64),
            "qsad.pk.u16.u8" => return Some(v_qsad_pk_u16_u8),
            "mqsad.pk.u16.u8" => return Some(v_mqsad_pk_u16_u8),
            "exp2" => (v_exp_f32, None),
            "log" => (v_log_f32, None),
            "sin" => (v_sin_f32, None),
            "cos" => (v_cos_f32, None),
            "fmed3" => (v_med3_f32, None),
            "cvt.pk.u8" => (v_cvt_pk_u8_f32, None),
            "mbcnt.lo" => (v_mbcnt_lo_u32_b32, None),
            "mbcnt.hi" => (v_mbcnt_hi_u32_b32, None),
            "alignbyte" => (v_alignbyte_b32, None),
            "perm" => (v_perm_b32, None),
            "lerp" => (v_lerp_u8, None),
            "ubfe" => (v_bfe_u32, None),
            "sbfe" => (v_bfe_i32, None),
            "sad.u8" => (v_sad_u8, None),
            "sad.hi.u8" => (v_sad_hi_u8, None),
            "sad.u16" => (v_sad_u16, None),
            "msad.u8" => (v_msad_u8, None),
            "mul.u24" => (v_mul_u32_u24, None),
            "mul.i24" => (v_mul_i32_i24, None),
            _ => return None,
        };
    if ty.bits() == 64 { double } else { Some(single) }
}

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) {
        if self.source[value].op == Op::HandleAddress {
            let words = self.words(self.source.operands(value)[0]);
            return self.define(value, &words);
        }
        let stem = self.stem(value);
        self.is_memory_unwritten &= !self.may_write_device_memory(value);
        let words = self
            .componentwise_intrinsic(stem, value)
            .or_else(|| self.image_intrinsic(stem, value))
            .or_else(|| self.system_intrinsic(stem, value))
            .or_else(|| self.matrix_intrinsic(stem, value));
        match words {
            Some(words) => self.define(value, &words),
            None => self.refuse(value, format_args!("`llvm.{stem}`")),
        }
    }

    fn system_intrinsic(&mut self, stem: &str, value: Value) -> Option<Operands> {
        let first = self.source.operands(value).first().and_then(|&first| self.constant(first));
        match stem {
            "lifetime.start" | "lifetime.end" | "assume" | "donothing" => {}
            "amdgcn.iglp.opt" | "amdgcn.sched.group.barrier" => {}
            "amdgcn.s.waitcnt" => self.wait_for_memory(),
            "amdgcn.wave.barrier" | "amdgcn.sched.barrier" => self.keep_order(),
            "amdgcn.s.barrier" => self.push(Instruction::control(s_barrier, 0)),
            "amdgcn.s.sleep" => self.push(Instruction::control(s_sleep, first? as i32)),
            "amdgcn.s.setprio" => self.push(Instruction::control(s_setprio, first? as i32)),
            "trap" => self.push(Instruction::control(s_trap, 2)),
            _ => return Some(self.system_value(stem)?.words()),
        }
        Some(Operands::new())
    }

    fn system_value(&mut self, stem: &str) -> Option<Number> {
        match stem {
            "amdgcn.wavefrontsize" => return Some(Number::word(LANES)),
            "amdgcn.implicitarg.ptr" => return Some(self.hidden_arguments()),
            "amdgcn.kernarg.segment.ptr" => _ = self.unit.kernel?,
            _ => {}
        }
        let (input, axis) = Input::of_intrinsic(stem)?;
        let number = self.input(input);
        Some(match input {
            Input::LocalIds if self.unit.kernel.is_some() && self.unit.local_axes == 1 => number,
            Input::LocalIds if axis == 0 => self.integer_with(Op::And, number, 0x3ff),
            Input::LocalIds => {
                self.emit(v_bfe_u32, &[number, Number::word(10 * axis), Number::word(10)])
            }
            _ => number,
        })
    }

    fn matrix_intrinsic(&mut self, stem: &str, value: Value) -> Option<Operands> {
        let opcode = match stem {
            "amdgcn.wmma.f32.16x16x16.f16" => v_wmma_f32_16x16x16_f16,
            "amdgcn.wmma.f32.16x16x16.bf16" => v_wmma_f32_16x16x16_bf16,
            _ => return None,
        };
        let mut sources = Operands::new();
        for &operand in self.source.operands(value) {
            let words = self.words(operand);
            let packed = self.packed(self.source[operand].ty, &words);
            sources.extend(tuple(Some(&packed).filter(|packed| packed.len() == 8)?));
        }
        Some(self.push_giving(Instruction::new(opcode, [], sources), Bank::Vector, 8))
    }

    /// Applies an intrinsic to each component. A scalar operand serves them all.
    fn componentwise_intrinsic(&mut self, stem: &str, value: Value) -> Option<Operands> {
        let operation = self.source[value];
        let operands = self.source.operands(value);
        let count = self.types.components(operation.ty);
        let fits =
            |ty| !self.types.is_aggregate(ty) && [1, count].contains(&self.types.components(ty));
        if operation.op == Op::IntrinsicAccess
            || operation.ty == Type::VOID
            || !fits(operation.ty)
            || !operands.iter().all(|&it| fits(self.source[it].ty))
        {
            return None;
        }
        let [from, to] =
            [*operands.first()?, value].map(|it| self.types.component_type(self.source[it].ty));
        let is_rough = operation.flags.contains(Flags::ALLOW_APPROXIMATION);
        let mut words = Operands::new();
        for component in 0..count {
            let source = |&operand: &Value| match self.types.components(self.source[operand].ty) {
                1 => self.number(operand),
                _ => Number::from_words(&self.part(operand, component)),
            };
            let sources: SmallVec<[Number; 4]> = operands.iter().map(source).collect();
            let number = self
                .float_intrinsic(stem, [from, to], &sources, is_rough)
                .or_else(|| self.integer_intrinsic(stem, from, &sources))
                .or_else(|| self.wave_intrinsic(stem, to, &sources))?;
            words.extend(number.words());
        }
        Some(words)
    }

    fn float_intrinsic(
        &mut self,
        stem: &str,
        [from, to]: [Type; 2],
        sources: &[Number],
        is_rough: bool,
    ) -> Option<Number> {
        let opcode = counterpart(stem, from).filter(|it| it.info().sources.len() == sources.len());
        Some(match (stem, sources) {
            ("copysign", &[number, signed]) => self.with_sign_of(from, number, signed),
            ("round", &[x]) => self.rounded(from, x),
            ("canonicalize", &[x]) => self.canonical(from, x),
            ("amdgcn.fract", &[x]) => {
                self.emit(for_type([v_fract_f16, v_fract_f32, v_fract_f64], from), &[x])
            }
            ("is.fpclass" | "amdgcn.class", &[x, classes]) => self.is_in_classes(from, x, classes),
            ("fptosi.sat" | "fptoui.sat", &[x]) => {
                self.saturated(x, from, to, stem == "fptosi.sat")
            }
            _ if from == Type::F16 && (opcode.is_some() || stem == "log10") => {
                let floats = if stem.ends_with("ldexp") { 1 } else { sources.len() };
                let mut singles = SmallVec::<[Number; 4]>::from_slice(sources);
                singles[..floats]
                    .iter_mut()
                    .for_each(|it| *it = self.convert_float(*it, from, Type::F32));
                let result = self.float_intrinsic(stem, [Type::F32, to], &singles, is_rough)?;
                if to.is_float() { self.convert_float(result, Type::F32, to) } else { result }
            }
            ("log10", &[x]) if from == Type::F32 => self.logarithm(x, LOG10_2, is_rough),
            _ => self.emit(opcode?, sources),
        })
    }

    fn integer_intrinsic(&mut self, stem: &str, ty: Type, sources: &[Number]) -> Option<Number> {
        let width = ty.bits();
        let as_wide = |count: Number| if width == 64 { count.widened() } else { count };
        Some(match (stem, sources) {
            ("ssa.copy" | "expect", &[value, ..]) => value,
            ("amdgcn.is.shared" | "amdgcn.is.private", &[pointer]) => {
                let is_shared = stem.ends_with("shared");
                let aperture = self.aperture(if is_shared {
                    AddressSpace::Workgroup
                } else {
                    AddressSpace::Function
                })?;
                let is_there = self.compare(Op::Equal, pointer.top(), aperture);
                self.mask_of(is_there)
            }
            ("ctlz", &[number, _]) => {
                let number = self.extend(number, width, false);
                let zeros = self.zeros_at_end(number, true);
                as_wide(self.integer_with(Op::Subtract, zeros, (number.width() - width).into()))
            }
            ("cttz", &[number, _]) => {
                let stopped = self.integer_with(Op::Or, number, 1u64.unbounded_shl(width));
                as_wide(self.zeros_at_end(stopped, false))
            }
            ("bswap", &[number]) => {
                let picks = Number::word(if width == 16 { 0x0c0c_0001 } else { 0x0001_0203 });
                let exchanged =
                    Number { low: number.top().low, high: number.high.map(|_| number.low) };
                self.by_halves([exchanged], |this, [word]| {
                    this.emit(v_perm_b32, &[Number::ZERO, word, picks])
                })
            }
            ("fshl" | "fshr", &[high, low, count]) => {
                self.funnel_shift(width, [high, low], count.low_half(), stem == "fshl")
            }
            ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", &[left, right]) => {
                let op = if stem.contains("add") { Op::Add } else { Op::Subtract };
                self.saturating(op, stem.starts_with('s'), width, [left, right])
            }
            ("amdgcn.udot4" | "amdgcn.udot8", &[left, right, addend, clamps]) => {
                let opcode = if stem.ends_with('4') { v_dot4_u32_u8 } else { v_dot8_u32_u4 };
                self.emit_with(clamp_if(clamps)?, opcode, &[left, right, addend])
            }
            ("amdgcn.sudot4", &[is_left_signed, left, is_right_signed, right, addend, clamps]) => {
                let factor = |sign: Number, bytes: Number| {
                    Some(if sign.bits()? == 0 { bytes } else { -bytes })
                };
                let sources =
                    [factor(is_left_signed, left)?, factor(is_right_signed, right)?, addend];
                self.emit_with(clamp_if(clamps)?, v_dot4_i32_iu8, &sources)
            }
            _ => return None,
        })
    }

    /// Shifts two numbers that lie side by side, and gives the one at the side they move to.
    fn funnel_shift(
        &mut self,
        width: u32,
        [high, low]: [Number; 2],
        count: Number,
        is_left: bool,
    ) -> Number {
        let last = u64::from(width - 1);
        if let (32.., Some(count @ 1..)) = (width, count.bits().map(|count| count & last)) {
            let start = if is_left { u64::from(width) - count } else { count };
            let words: Operands = low.words().into_iter().chain(high.words()).collect();
            let mut from = words[start as usize / 32..].windows(2).map(Number::from_words);
            return self.by_halves([low], |this, _| {
                match (from.next().expect("the words suffice"), start % 32) {
                    (pair, 0) => pair.low_half(),
                    (pair, bit) => this.funnel(pair, bit),
                }
            });
        } else if width == 32 && !self.is_scalar(&[high, low, count]) && (!is_left || high == low) {
            let count =
                if is_left { self.integer(Op::Subtract, Number::ZERO, count) } else { count };
            return self.emit(v_alignbit_b32, &[high, low, count]);
        }
        let count = self.integer_with(Op::And, count, last);
        let mut sides =
            [(Op::UnsignedShiftRight, self.extend(low, width, false)), (Op::ShiftLeft, high)];
        sides.rotate_left(is_left.into());
        let [(near_shift, near), (far_shift, far)] = sides;
        let kept = self.integer(near_shift, near, count);
        // The other moves by the width less the count, which takes two steps as that may be 0.
        let rest = self.integer_with(Op::Xor, count, last);
        let incoming = self.integer_with(far_shift, far, 1);
        let incoming = self.integer(far_shift, incoming, rest);
        self.integer(Op::Or, kept, incoming)
    }

    fn saturating(&mut self, op: Op, is_signed: bool, width: u32, operands: [Number; 2]) -> Number {
        let [left, right] = operands.map(|operand| self.extend(operand, width, is_signed));
        if width <= 32 {
            let opcodes = if op == Op::Add {
                [v_add_nc_u32, v_add_nc_i32]
            } else {
                [v_sub_nc_u32, v_sub_nc_i32]
            };
            let word =
                self.emit_with(Modifiers::CLAMP, opcodes[usize::from(is_signed)], &[left, right]);
            return self.clamped(word, width, is_signed);
        }
        let wrapped = self.integer(op, left, right);
        // A difference is an addend of its minuend.
        let [sum, addend] = if op == Op::Add { [wrapped, left] } else { [left, wrapped] };
        if !is_signed {
            let has_wrapped = self.compare(Op::UnsignedLess, sum, right);
            return self.choose(
                has_wrapped,
                Number::wide(if op == Op::Add { u64::MAX } else { 0 }),
                wrapped,
            );
        }
        // A sum has wrapped if its sign is neither addend's.
        let [first, second] = [addend, right].map(|it| self.integer(Op::Xor, sum.top(), it.top()));
        let both = self.integer(Op::And, first, second);
        let has_wrapped = self.compare(Op::SignedLess, both, Number::ZERO);
        let sign = self.sign_of(left);
        let bound = self.integer_with(Op::Xor, sign, i64::MAX as u64);
        self.choose(has_wrapped, bound, wrapped)
    }
}

fn clamp_if(flag: Number) -> Option<Modifiers> {
    Some(if flag.bits()? == 0 { Modifiers::empty() } else { Modifiers::CLAMP })
}
