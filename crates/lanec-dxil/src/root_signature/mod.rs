//! Root signatures: what they hold, whether they suit a shader, and their bytes in the part RTS0.

mod decode;
mod names;
mod parse;

use std::ops::RangeInclusive;

use lanec_ir::{Module, RegisterClass, Stage};
use lanec_source::{Diagnostic, Span};

use crate::bindings::{Bindings, ResourceKind, UNBOUNDED};
use crate::container::words;
use crate::operations::shader_kind;
use crate::reflection::{Binding, Reflection};
use crate::{Container, RootSignatureVersion};

const VISIBLE_TO_ALL: u32 = 0;

/// Compiles the text of a root signature into a container that holds nothing else.
pub fn compile_root_signature(
    text: &str,
    span: Span,
    version: RootSignatureVersion,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let root_signature = RootSignature::parse(text, span, version).map_err(|error| vec![*error])?;
    let part = (Container::ROOT_SIGNATURE, root_signature.bytes().into());
    Ok(Container { parts: vec![part] }.to_bytes())
}

/// Consecutive registers of one class and space.
#[derive(Clone, Copy)]
struct Range {
    class: RegisterClass,
    register: u32,
    space: u32,
    count: u32,
    flags: u32,
    /// The number of descriptors between the start of its table and the range.
    offset: u32,
}

impl Range {
    fn last_register(&self) -> u32 {
        if self.count == UNBOUNDED {
            UNBOUNDED
        } else {
            self.register.saturating_add(self.count.saturating_sub(1))
        }
    }
}

enum Contents {
    Table(Vec<Range>),
    /// Root constants, with the number of their 32-bit values.
    Constants(Range, u32),
    Descriptor(Range),
    /// A static sampler, with the ten words that say how it samples.
    StaticSampler(Range, [u32; 10]),
}

struct Parameter {
    contents: Contents,
    visibility: u32,
}

impl Parameter {
    fn ranges(&self) -> &[Range] {
        match &self.contents {
            Contents::Table(ranges) => ranges,
            Contents::Constants(range, _)
            | Contents::Descriptor(range)
            | Contents::StaticSampler(range, _) => std::slice::from_ref(range),
        }
    }
}

pub(crate) struct RootSignature {
    version: RootSignatureVersion,
    flags: u32,
    /// The root parameters and the static samplers, in the order of the text.
    parameters: Vec<Parameter>,
}

impl RootSignature {
    /// Makes this a local root signature, whose arguments come from a shader record.
    pub(crate) fn local(self) -> RootSignature {
        const IS_LOCAL: u32 = 0x80;
        RootSignature { flags: self.flags | IS_LOCAL, ..self }
    }

    pub(crate) fn parse(
        text: &str,
        span: Span,
        version: RootSignatureVersion,
    ) -> Result<Self, Box<Diagnostic>> {
        let checked =
            parse::parse(text, version).and_then(|parsed| parsed.check_overlaps().map(|()| parsed));
        checked.map_err(|complaint| {
            Diagnostic::error(span, format!("in the root signature, {complaint}")).into()
        })
    }

    fn ranges_visible_to(&self, visibility: u32) -> impl Iterator<Item = (&Parameter, &Range)> {
        let visible = self
            .parameters
            .iter()
            .filter(move |it| [VISIBLE_TO_ALL, visibility].contains(&it.visibility));
        visible.flat_map(|parameter| parameter.ranges().iter().map(move |range| (parameter, range)))
    }

    fn check_overlaps(&self) -> Result<(), String> {
        for &(_, visibility) in names::VISIBILITIES {
            let mut ranges: Vec<&Range> =
                self.ranges_visible_to(visibility).map(|(_, range)| range).collect();
            ranges.sort_by_key(|range| (range.class, range.space, range.register));
            for (first, Range { class, register, space, .. }) in
                ranges.iter().zip(ranges.iter().skip(1))
            {
                if (first.class, first.space) == (*class, *space)
                    && *register <= first.last_register()
                {
                    return Err(format!(
                        "`{}{register}` of space {space} is bound twice",
                        class.letter()
                    ));
                }
            }
        }
        Ok(())
    }

    /// Checks that the root signature binds every resource of a shader that is being compiled.
    pub(crate) fn check_binds(
        &self,
        ir: &Module,
        bindings: &Bindings,
        stage: Stage,
        span: Span,
    ) -> Result<(), Box<Diagnostic>> {
        for resource in &bindings.resources {
            let need = Need {
                class: resource.shape.class,
                kind: resource.shape.kind,
                has_counter: resource.has_counter,
                space: resource.space,
                registers: resource.register..=resource.last_register(),
            };
            let global = &ir.globals[resource.global];
            self.check_meets(&need, &global.name, stage).map_err(|complaint| {
                Diagnostic::error(span, complaint).with_label(global.span, "declared here")
            })?;
        }
        Ok(())
    }

    /// A resource must lie within one range that its stage sees.
    fn check_meets(&self, need: &Need, name: &str, stage: Stage) -> Result<(), String> {
        let (visibility, denial) = match stage {
            Stage::Vertex => (1, 0x2),
            Stage::Hull => (2, 0x4),
            Stage::Domain => (3, 0x8),
            Stage::Geometry => (4, 0x10),
            Stage::Pixel => (5, 0x20),
            Stage::Amplification => (6, 0x100),
            Stage::Mesh => (7, 0x200),
            _ => (VISIBLE_TO_ALL, 0),
        };
        let complaint =
            match self.ranges_visible_to(visibility).find(|(_, range)| need.lies_in(range)) {
                None => "does not bind",
                Some(_) if self.flags & denial != 0 => "denies this stage access to",
                Some((Parameter { contents: Contents::Descriptor(_), .. }, _))
                    if !need.suits_root_descriptor() =>
                {
                    "needs a descriptor table for"
                }
                Some(_) => return Ok(()),
            };
        let letter = need.class.letter();
        let register = need.registers.start();
        let space = need.space;
        Err(format!(
            "the root signature {complaint} `{name}`, at {letter}{register} of space {space}"
        ))
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        const HEADER_WORDS: usize = 6;
        let is_sampler =
            |parameter: &&Parameter| matches!(parameter.contents, Contents::StaticSampler(..));
        let sampler_count = self.parameters.iter().filter(is_sampler).count();
        let count = self.parameters.len() - sampler_count;
        let offset = |payloads: &Vec<u32>| 4 * (HEADER_WORDS + 3 * count + payloads.len()) as u32;
        let flags =
            |range: &Range| (self.version == RootSignatureVersion::V1_1).then_some(range.flags);
        let (mut headers, mut payloads, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        for parameter in &self.parameters {
            let start = offset(&payloads);
            let kind = match &parameter.contents {
                Contents::Table(ranges) => {
                    payloads.extend([ranges.len() as u32, start + 8]);
                    for range in ranges {
                        payloads.extend([
                            range.class as u32,
                            range.count,
                            range.register,
                            range.space,
                        ]);
                        payloads.extend(flags(range).into_iter().chain([range.offset]));
                    }
                    0
                }
                Contents::Constants(range, count) => {
                    payloads.extend([range.register, range.space, *count]);
                    1
                }
                Contents::Descriptor(range) => {
                    payloads.extend([range.register, range.space].into_iter().chain(flags(range)));
                    [3, 4, 2][range.class as usize]
                }
                Contents::StaticSampler(range, state) => {
                    samplers.extend(state.iter().chain(&[
                        range.register,
                        range.space,
                        parameter.visibility,
                    ]));
                    continue;
                }
            };
            headers.extend([kind, parameter.visibility, start]);
        }
        let header = [
            self.version as u32,
            count as u32,
            4 * HEADER_WORDS as u32,
            sampler_count as u32,
            offset(&payloads),
            self.flags,
        ];
        words([header.into(), headers, payloads, samplers].concat()).collect()
    }
}

/// What one resource needs of a root signature.
struct Need {
    class: RegisterClass,
    kind: ResourceKind,
    has_counter: bool,
    space: u32,
    registers: RangeInclusive<u32>,
}

impl Need {
    fn lies_in(&self, range: &Range) -> bool {
        (range.class, range.space) == (self.class, self.space)
            && range.register <= *self.registers.start()
            && *self.registers.end() <= range.last_register()
    }

    /// A root descriptor is only an address, so it can give neither a format nor a counter.
    fn suits_root_descriptor(&self) -> bool {
        !self.kind.has_texels() && self.kind != ResourceKind::TextureBuffer && !self.has_counter
    }
}

impl Container<'_> {
    /// Checks that a root signature which was added to a finished shader binds all its resources.
    pub fn check_root_signature(&self) -> Result<(), String> {
        let Some(bytes) = self.part(Container::ROOT_SIGNATURE) else { return Ok(()) };
        let root_signature = RootSignature::decode(bytes).ok_or("the root signature is damaged")?;
        root_signature
            .check_overlaps()
            .map_err(|fault| format!("in the root signature, {fault}"))?;
        if self.part(Container::CODE).is_none() {
            return Ok(());
        }
        let shader = Reflection::read(self).map_err(|fault| fault.to_string())?;
        let stage = Stage::ALL.iter().find(|&&stage| shader_kind(stage) == shader.kind());
        let stage = *stage.ok_or("a library takes its root signatures as subobjects")?;
        shader.bindings.iter().try_for_each(|binding| {
            let Binding { class, kind, has_counter, space, register, .. } = *binding;
            let need = Need {
                class,
                kind,
                has_counter,
                space,
                registers: register..=binding.last_register(),
            };
            root_signature.check_meets(&need, &binding.name.to_string_lossy(), stage)
        })
    }
}
