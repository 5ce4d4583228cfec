//! The parts of a ray-tracing pipeline that a library declares, as the runtime reads them.

use lanec_ir::{Module, SubobjectKind};
use lanec_source::Diagnostic;

use crate::Options;
use crate::root_signature::RootSignature;

const STATE_FLAGS: u32 = 0x7;
const PIPELINE_FLAGS: u32 = 0x700;

pub(crate) struct Subobject<'a> {
    pub(crate) name: &'a str,
    /// Direct3D's number for it.
    pub(crate) kind: u32,
    pub(crate) fields: Vec<Field<'a>>,
}

pub(crate) enum Field<'a> {
    Number(u32),
    Name(&'a str),
    Names(&'a [String]),
    Bytes(Vec<u8>),
}

pub(crate) fn subobjects<'a>(
    ir: &'a Module,
    options: &Options,
) -> Result<Vec<Subobject<'a>>, Box<Diagnostic>> {
    use Field::{Bytes, Name, Names, Number};
    let (mut subobjects, mut names) = (Vec::new(), rustc_hash::FxHashSet::default());
    for declared in ir.subobjects.iter().filter(|_| options.is_library) {
        let fail = |complaint| {
            Err(Diagnostic::error(declared.span, format!("`{}` {complaint}", declared.name)).into())
        };
        let (kind, fields) = match declared.kind {
            _ if !names.insert(&declared.name) => return fail("is declared twice"),
            SubobjectKind::StateConfig { flags } if flags & !STATE_FLAGS != 0 => {
                return fail("has an unknown flag");
            }
            SubobjectKind::StateConfig { flags } => (0, vec![Number(flags)]),
            SubobjectKind::RootSignature { is_local, ref text } => {
                let parsed =
                    RootSignature::parse(text, declared.span, options.root_signature_version)?;
                (
                    1 + u32::from(is_local),
                    vec![Bytes(if is_local { parsed.local() } else { parsed }.bytes())],
                )
            }
            SubobjectKind::Association { ref subobject, .. } if subobject.is_empty() => {
                return fail("names no subobject");
            }
            SubobjectKind::Association { ref subobject, ref exports } => {
                (8, vec![Name(subobject), Names(exports)])
            }
            SubobjectKind::ShaderConfig { payload_bytes, attribute_bytes } => {
                (9, vec![Number(payload_bytes), Number(attribute_bytes)])
            }
            SubobjectKind::PipelineConfig { depth, flags: None } => (10, vec![Number(depth)]),
            SubobjectKind::PipelineConfig { flags: Some(flags), .. }
                if flags & !PIPELINE_FLAGS != 0 =>
            {
                return fail("has an unknown flag");
            }
            SubobjectKind::PipelineConfig { depth, flags: Some(flags) } => {
                (12, vec![Number(depth), Number(flags)])
            }
            SubobjectKind::HitGroup { ref any_hit, ref closest_hit, ref intersection } => {
                let (is_procedural, intersection) =
                    (intersection.is_some(), intersection.as_deref().unwrap_or(""));
                (
                    11,
                    vec![
                        Number(is_procedural.into()),
                        Name(any_hit),
                        Name(closest_hit),
                        Name(intersection),
                    ],
                )
            }
        };
        subobjects.push(Subobject { name: &declared.name, kind, fields });
    }
    Ok(subobjects)
}
