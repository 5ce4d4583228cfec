//! What float arithmetic may do. Every flag about floats lands here, whatever its spelling.

use lanec_ir::Flags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatPolicy {
    /// What flags such as `-cl-mad-enable` and `-ffinite-math-only` allow.
    pub granted: Flags,
    /// `-Gis`: neither the language's freedoms nor the granted ones hold.
    pub is_strict: bool,
    /// `--float-mode relaxed`, which holds even with `is_strict`.
    pub is_relaxed: bool,
    /// The module asks the device to count denormal 32-bit floats as zero.
    pub flushes_denormals: bool,
    /// The module asks the device to keep them.
    pub keeps_denormals: bool,
    /// `-cl-denorms-are-zero`, which a target is free to pass over.
    pub may_flush_denormals: bool,
    pub exact_division_and_square_root: bool,
}

impl FloatPolicy {
    pub const FINITE: Flags = Flags::NO_NANS.union(Flags::NO_INFINITIES);
    pub const RELAXED: Flags = Flags::NO_SIGNED_ZEROS.union(Flags::ALLOW_RECIPROCAL);

    /// The freedoms of an operation that is not `precise`, in a language that gives `of_language`.
    pub fn freedoms(&self, of_language: Flags) -> Flags {
        let allowed = if self.is_strict { Flags::empty() } else { of_language | self.granted };
        if self.is_relaxed { allowed | FloatPolicy::RELAXED } else { allowed }
    }

    /// Takes one of OpenCL's math options or clang's word for it, and gives whether it was one.
    ///
    /// See
    /// <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#optimization-options>.
    pub fn apply_opencl_option(&mut self, option: &str) -> bool {
        match option {
            "-cl-denorms-are-zero" => self.may_flush_denormals = true,
            "-cl-fp32-correctly-rounded-divide-sqrt" => self.exact_division_and_square_root = true,
            "-cl-mad-enable" => self.granted |= Flags::ALLOW_CONTRACTION,
            "-cl-no-signed-zeros" | "-fno-signed-zeros" => self.granted |= Flags::NO_SIGNED_ZEROS,
            "-cl-unsafe-math-optimizations" | "-funsafe-math-optimizations" => {
                self.granted |= Flags::FLOAT_FREEDOMS - FloatPolicy::FINITE
            }
            "-cl-finite-math-only" | "-ffinite-math-only" => self.granted |= FloatPolicy::FINITE,
            "-cl-fast-relaxed-math" | "-ffast-math" => self.granted |= Flags::FLOAT_FREEDOMS,
            _ => return false,
        }
        true
    }
}
