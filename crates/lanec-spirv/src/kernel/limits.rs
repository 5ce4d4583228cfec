//! The limits that every consumer of SPIR-V may have:
//! <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#_universal_limits>.

use lanec_source::Diagnostic;

use super::KernelWriter;

pub(super) const MOST_CASES: usize = 16_383;
pub(super) const MOST_MEMBERS: usize = 16_383;
pub(super) const MOST_PARAMETERS: usize = 255;
pub(super) const MOST_GLOBALS: usize = 65_535;
/// The most constituents that an instruction of 65,535 words has room for.
pub(super) const MOST_CONSTITUENTS: usize = 65_532;

impl KernelWriter<'_> {
    pub(super) fn check_limit(&mut self, count: usize, most: usize, what: &str) {
        if count > most {
            let message = format!("SPIR-V allows at most {most} {what}, not {count}");
            self.report(Diagnostic::limit(self.span, message));
        }
    }
}
