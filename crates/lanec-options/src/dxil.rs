//! What the caller decides about the container.

use lanec_source::{Diagnostic, Span};

#[derive(Clone, Debug)]
pub struct Options {
    /// The minor number of the Shader Model: 6 for 6.6.
    pub model: u32,
    /// Whether to write the lowest model that serves, and take `model` only as the highest.
    pub takes_lowest_model: bool,
    /// `-validator-version`: the minor number of the oldest validator, and so runtime, that must
    /// take the container.
    pub validator: u32,
    /// If not, the validator rises with the model.
    pub is_validator_given: bool,
    pub is_library: bool,
    /// `-enable-16bit-types`
    pub native_16_bit_types: bool,
    /// `-Qstrip_reflect`
    pub strip_reflection: bool,
    /// `-Qembed_debug`: the container holds the debug information even if there is a PDB.
    pub embed_debug: bool,
    /// `-Qsource_in_debug_module`: a PDB has the older layout.
    pub sources_in_debug_module: bool,
    /// `-Qpdb_in_private`
    pub has_private_pdb: bool,
    /// `-Qstrip_debug`
    pub strip_debug: bool,
    /// `-Qstrip_priv`, which matters only to a container from another compiler.
    pub strip_private: bool,
    /// `-Qstrip_rootsignature`
    pub strip_root_signature: bool,
    /// `-rootsig-define`: takes the place of the entry point's attribute.
    pub root_signature: Option<(String, Span)>,
    /// `-force-rootsig-ver`
    pub root_signature_version: RootSignatureVersion,
    /// `-auto-binding-space`. Without it a library leaves resources that have no register unbound.
    pub automatic_space: Option<u32>,
    /// `-flegacy-resource-reservation`: unused resources keep their registers from others.
    pub reserve_unused_registers: bool,
    /// `-pack-optimized`
    pub pack_tightly: bool,
    /// `-enable-payload-qualifiers` or `-disable-payload-qualifiers`. Without either they count
    /// from model 6.7 on.
    pub payload_qualifiers: Option<bool>,
    /// `-all-resources-bound`
    pub all_resources_bound: bool,
    /// `-res-may-alias`
    pub resources_may_alias: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootSignatureVersion {
    V1_0 = 1,
    V1_1 = 2,
}

const NEWEST_MODEL: u32 = 9;
/// Runtimes older than the validator refuse a container, so this is what most models get.
const USUAL_VALIDATOR: u32 = 8;
const OLDEST_VALIDATOR: u32 = 4;

impl Default for Options {
    fn default() -> Self {
        Options {
            model: NEWEST_MODEL,
            takes_lowest_model: true,
            validator: USUAL_VALIDATOR,
            is_validator_given: false,
            is_library: false,
            native_16_bit_types: false,
            strip_reflection: false,
            embed_debug: false,
            sources_in_debug_module: false,
            has_private_pdb: false,
            strip_debug: false,
            strip_private: false,
            strip_root_signature: false,
            root_signature: None,
            root_signature_version: RootSignatureVersion::V1_1,
            automatic_space: None,
            reserve_unused_registers: false,
            pack_tightly: false,
            payload_qualifiers: None,
            all_resources_bound: false,
            resources_may_alias: false,
        }
    }
}

impl Options {
    pub fn check(&self, span: Span) -> Result<(), Box<Diagnostic>> {
        let Options { model, validator, .. } = *self;
        if model > NEWEST_MODEL {
            return Err(Diagnostic::unsupported(
                span,
                format_args!("DXIL for Shader Model 6.{model}"),
            )
            .into());
        }
        if !(OLDEST_VALIDATOR..=NEWEST_MODEL).contains(&validator) {
            return Err(Diagnostic::unsupported(
                span,
                format_args!("validator version 1.{validator}"),
            )
            .into());
        }
        if validator < model && self.is_validator_given && !self.takes_lowest_model {
            let message = format!(
                "Shader Model 6.{model} needs validator version 1.{model}, not 1.{validator}"
            );
            return Err(Diagnostic::error(span, message).into());
        }
        Ok(())
    }
}
