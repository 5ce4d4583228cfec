//! The intrinsics that move values between lanes.
//!
//! From `amdgcn.set.inactive` to `amdgcn.strict.wwm`, the inactive lanes compute too. Those values
//! are in the bank `WholeWave`, and every instruction that reads one runs with all lanes active.

use lanec_ir::{Op, Type, Value};

use super::{Number, Selector};
use crate::isa::Opcode::*;
use crate::mir::{Bank, Instruction, Modifiers, Operand};

impl Selector<'_> {
    fn is_whole_wave(&self, value: Value) -> bool {
        let first = self.defined_words(value).first().and_then(|word| word.temp());
        first.is_some_and(|temp| self.function[temp].bank == Bank::WholeWave)
    }

    /// Makes all lanes active or only the source's, as the next instruction needs.
    pub(super) fn choose_wave_mode(&mut self, value: Value) {
        if !self.context.has_whole_wave_values {
            return;
        }
        let stem = if self.source[value].op == Op::IntrinsicWave { self.stem(value) } else { "" };
        let reads_whole_wave = self.source.operands(value).iter().any(|&it| self.is_whole_wave(it));
        match stem {
            "amdgcn.readlane" if reads_whole_wave => {}
            "amdgcn.strict.wwm" | "amdgcn.set.inactive" => self.leave_whole_wave(),
            _ if reads_whole_wave => _ = self.enter_whole_wave(),
            _ => self.leave_whole_wave(),
        }
    }

    /// Gives the mask of the lanes that the source has active.
    fn enter_whole_wave(&mut self) -> Operand {
        let saved = self
            .whole_wave_exit
            .unwrap_or_else(|| self.emit(s_or_saveexec_b32, &[Number::ONES]).low);
        *self.whole_wave_exit.insert(saved)
    }

    fn leave_whole_wave(&mut self) {
        if let Some(saved) = self.whole_wave_exit.take() {
            self.emit_into(s_mov_b32, &[Number::EXEC], &[saved.into()]);
        }
    }

    pub(super) fn wave_intrinsic(
        &mut self,
        stem: &str,
        ty: Type,
        sources: &[Number],
    ) -> Option<Number> {
        Some(match (stem, sources) {
            ("amdgcn.ballot", &[mask]) => {
                let lanes = self.emit(s_and_b32, &[mask, Number::EXEC]);
                if ty == Type::I64 { lanes.widened() } else { lanes }
            }
            ("amdgcn.inverse.ballot", &[mask]) => self.in_scalar(mask.low_half()),
            _ if ty == Type::BOOL => return None,
            ("amdgcn.readfirstlane", &[value]) => self.of_first_lane(value, Modifiers::empty()),
            ("amdgcn.readlane", &[value, lane]) => {
                let lane = self.in_scalar(lane);
                self.by_halves([value], |this, [word]| match this.is_scalar(&[word]) {
                    true => word,
                    false => this.emit(v_readlane_b32, &[word, lane]),
                })
            }
            ("amdgcn.ds.bpermute" | "amdgcn.ds.permute", &[address, value]) => {
                let opcode =
                    if stem.ends_with("bpermute") { ds_bpermute_b32 } else { ds_permute_b32 };
                let permutation = Instruction::new(opcode, [], [address.low, value.low]);
                self.push_giving(permutation, Bank::Vector, 1)[0].into()
            }
            ("amdgcn.set.inactive", &[value, other]) if !value.is_wide() => {
                // The value may have to be reloaded, which only its own lanes may do.
                let own = self.function.new_temp(Bank::WholeWave).into();
                self.emit_into(v_mov_b32, &[own], &[value]);
                let active = self.enter_whole_wave();
                self.emit(v_cndmask_b32, &[other, own, active.into()])
            }
            ("amdgcn.strict.wwm", &[value]) => {
                self.by_halves([value], |this, [word]| match this.is_scalar(&[word]) {
                    true => word,
                    false => this.emit(v_mov_b32, &[word]),
                })
            }
            ("amdgcn.update.dpp", &[old, value, control, rows, banks, takes_zero]) => {
                // The immediate is the instruction's second word, without its register.
                let masks = banks.bits()? << 16 | rows.bits()? << 20;
                let control = control.bits()? | (takes_zero.bits()? & 1) << 11 | masks;
                self.by_halves([value, old], |this, sources| {
                    let moved = this.emit(v_mov_b32_dpp, &sources);
                    this.last_instruction().immediate = control as i32;
                    moved
                })
            }
            _ => return None,
        })
    }
}
