//! `IDxcValidator` and `IDxcValidator2`, which engines call to have a container signed.
//!
//! lanec checks and signs what it writes. It cannot check another compiler's code, so the only
//! containers that pass are those whose digest shows that they were validated before.

use lanec_dxil::Container;

use crate::com::{self, AnyBlob, Buffer, Com, HResult, Interface, Out, Status, interface};
use crate::result::Outcome;
use crate::version::with_version;

const ALL_FLAGS: u32 = 7;

const CANNOT_JUDGE: &str = "error: the input has no valid digest, and lanec cannot validate DXIL \
                            that it has not compiled: use the validator in DXC's dxil.dll";

pub(crate) struct Validator;

static INTERFACES: [Interface<Validator>; 3] = with_version![
    interface!([VALIDATOR, VALIDATOR_2] Validator::validate, Validator::validate_with_debug),
];

impl Validator {
    pub(crate) fn create() -> Com {
        com::create(&INTERFACES, Validator)
    }

    fn validate(&self, shader: Option<&AnyBlob>, flags: u32, result: Out<Option<Com>>) -> Status {
        result.fill(|| {
            let shader = shader.filter(|_| flags <= ALL_FLAGS).ok_or(HResult::INVALID_ARGUMENT)?;
            let outcome = match Container::is_signed(shader.bytes()) {
                true => Outcome::of_object(shader.0.share()),
                false => Outcome::failure(HResult::VERIFICATION_FAILED, CANNOT_JUDGE),
            };
            Ok(outcome.into_object())
        })
    }

    fn validate_with_debug(
        &self,
        shader: Option<&AnyBlob>,
        flags: u32,
        _debug_module: Option<&Buffer>,
        result: Out<Option<Com>>,
    ) -> Status {
        self.validate(shader, flags, result)
    }
}
