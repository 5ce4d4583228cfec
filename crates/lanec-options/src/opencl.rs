//! The build options of the OpenCL specification, and what the target adds to them.

use lanec_ir::{Debugging, Flags, MachineFeatures};

use crate::Extensions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// 120 for OpenCL C 1.2.
    pub version: u32,
    pub address_bits: u32,
    pub float_freedoms: Flags,
    pub single_precision_constants: bool,
    pub exact_division_and_square_root: bool,
    pub uniform_groups: bool,
    /// Functions and variables that are not `static` stay visible to a linker. So they do in a file
    /// with no kernel.
    pub is_library: bool,
    pub contraction: Contraction,
    pub extensions: Extensions,
    /// What the processor has, if the target is one. It decides which of its built-ins exist.
    pub machine: MachineFeatures,
    pub debugging: Option<Debugging>,
}

/// Which products and sums may be fused, as `-ffp-contract` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contraction {
    /// Only those for which a pragma asks.
    Off,
    /// Those within one expression, and all if a math option allows that.
    On,
    Fast,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            version: 120,
            address_bits: 64,
            float_freedoms: Flags::empty(),
            single_precision_constants: false,
            exact_division_and_square_root: false,
            uniform_groups: false,
            is_library: false,
            contraction: Contraction::On,
            extensions: Extensions::ALL,
            machine: MachineFeatures::empty(),
            debugging: None,
        }
    }
}

impl Options {
    /// Whether a pointer that names no space is generic. If not, it is private.
    pub fn has_generic_space(&self) -> bool {
        self.version == 200
            || self.version > 200 && self.extensions.has("__opencl_c_generic_address_space")
    }

    pub fn has_doubles(&self) -> bool {
        self.extensions.has("cl_khr_fp64")
    }

    /// Takes one option, such as `-cl-std=CL2.0`, that is not about floats.
    pub fn apply(&mut self, option: &str) -> Result<(), String> {
        match option {
            "-cl-single-precision-constant" => self.single_precision_constants = true,
            "-cl-uniform-work-group-size" => self.uniform_groups = true,
            "-create-library" => self.is_library = true,
            // These ask for what is always done, or allow what is never needed.
            "-cl-kernel-arg-info"
            | "-cl-strict-aliasing"
            | "-cl-no-subgroup-ifp"
            | "-enable-link-options" => {}
            _ if let Some(list) = option.strip_prefix("-cl-ext=") => self.extensions.change(list),
            _ if let Some(mode) = option.strip_prefix("-ffp-contract=") => {
                self.contraction = match mode {
                    "off" => Contraction::Off,
                    "on" => Contraction::On,
                    "fast" | "fast-honor-pragmas" => Contraction::Fast,
                    _ => {
                        return Err(format!("`-ffp-contract` takes off, on or fast, not `{mode}`"));
                    }
                }
            }
            _ => {
                let version = option
                    .strip_prefix("-cl-std=")
                    .or(option.strip_prefix("-std="))
                    .ok_or(format!("`{option}` is not an option of OpenCL"))?;
                self.version = match version.to_ascii_uppercase().as_str() {
                    "CL" | "CL1.0" => 100,
                    "CL1.1" => 110,
                    "CL1.2" => 120,
                    "CL2.0" => 200,
                    "CL3.0" => 300,
                    _ => {
                        return Err(format!(
                            "`{version}` is not one of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0"
                        ));
                    }
                };
            }
        }
        Ok(())
    }
}
