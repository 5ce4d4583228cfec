//! The build options of the OpenCL specification, and what the target adds to them.

use lanec_ir::Flags;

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
        }
    }
}

impl Options {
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
            _ => {
                let version = option
                    .strip_prefix("-cl-std=")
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
