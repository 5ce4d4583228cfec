//! The attributes of functions and statements, and the arguments of all attributes.

use std::ops::RangeInclusive;

use lanec_ir::{Domain, Hint, Partitioning, Primitive, Scalar, Stage, Type};
use lanec_source::Diagnostic;

use super::Checker;
use crate::ast::{Attribute, List, StmtKind};
use crate::tree::{EntryAttributes, ExprId, ExprKind};
use crate::types::{Kind, Ty};

const STAGES: [(&str, Stage); 15] = [
    ("compute", Stage::Compute),
    ("vertex", Stage::Vertex),
    ("hull", Stage::Hull),
    ("domain", Stage::Domain),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Pixel),
    ("amplification", Stage::Amplification),
    ("mesh", Stage::Mesh),
    ("raygeneration", Stage::RayGeneration),
    ("intersection", Stage::Intersection),
    ("anyhit", Stage::AnyHit),
    ("closesthit", Stage::ClosestHit),
    ("miss", Stage::Miss),
    ("callable", Stage::Callable),
    ("node", Stage::Node),
];

const DOMAINS: [(&str, Domain); 3] =
    [("isoline", Domain::Isoline), ("tri", Domain::Triangle), ("quad", Domain::Quad)];

const PARTITIONINGS: [(&str, Partitioning); 4] = [
    ("integer", Partitioning::Integer),
    ("pow2", Partitioning::PowerOfTwo),
    ("fractional_even", Partitioning::FractionalEven),
    ("fractional_odd", Partitioning::FractionalOdd),
];

/// The values of `outputtopology`, each with its primitive and whether that winds clockwise.
const TOPOLOGIES: [(&str, (Primitive, bool)); 5] = [
    ("point", (Primitive::Point, false)),
    ("line", (Primitive::Line, false)),
    ("triangle", (Primitive::Triangle, false)),
    ("triangle_ccw", (Primitive::Triangle, false)),
    ("triangle_cw", (Primitive::Triangle, true)),
];

/// DXC's attributes outside `vk::`. Any other name is likely a misspelling.
#[rustfmt::skip]
const KNOWN: [&str; 42] = [
    "allow_uav_condition", "allowsparsenodes", "branch", "call", "clipplanes", "nodelocalrootargumentstableindex", "domain", "earlydepthstencil",
    "fallthrough", "fastopt", "flatten", "forcecase", "instance", "loop", "maximalreconvergence",
    "maxrecords", "maxrecordssharedwith", "maxtessfactor", "maxvertexcount", "nodearraysize",
    "nodedispatchgrid", "nodeid", "nodeisprogramentry", "nodelaunch", "nodemaxdispatchgrid",
    "noinline", "numthreads", "outputcontrolpoints", "outputtopology", "partitioning",
    "patchconstantfunc", "raypayload", "rootsignature", "shader", "unboundedsparsenodes", "unroll",
    "waveopsincludehelperlanes", "wavesize", "always_inline", "nodemaxrecursiondepth",
    "nodeshareinputof", "nodetrackrwinputsharing",
];

impl Checker<'_> {
    /// Applies an attribute of an entry point, and gives whether it was one.
    #[inline(never)]
    pub(super) fn entry_attribute(
        &mut self,
        attribute: &Attribute,
        entry: &mut EntryAttributes,
    ) -> bool {
        let modes = &mut entry.modes;
        let is_vulkan = self.is_vulkan_attribute(attribute);
        if is_vulkan && self.execution_mode(attribute, modes) {
            return true;
        }
        match self.text(attribute.name.symbol).to_ascii_lowercase().as_str() {
            "post_depth_coverage" if is_vulkan => modes.post_depth_coverage = true,
            "shader" => {
                let stage = self.choice(attribute, &STAGES);
                if entry.stage.is_some_and(|earlier| stage.is_some_and(|stage| stage != earlier)) {
                    self.error(
                        attribute.span,
                        "an earlier attribute gives this function another stage",
                    );
                }
                entry.stage = stage;
            }
            "clipplanes" => entry.clip_planes = self.clip_planes(attribute),
            "numthreads" => modes.group_size = self.group_size(attribute),
            "wavesize" if !self.options.target.chooses_wave_size => {
                let message = "this attribute has no effect for Vulkan";
                self.report(Diagnostic::warning("ignored-attributes", attribute.span, message));
            }
            "waveopsincludehelperlanes" if self.options.shader_model < (6, 7) => {
                let message = "this attribute has no effect before Shader Model 6.7";
                self.report(Diagnostic::warning("ignored-attributes", attribute.span, message));
            }
            "wavesize" => {
                let sizes = self.numbers(attribute, 1..=3).unwrap_or_default();
                if sizes.iter().any(|size| !size.is_power_of_two() || !(4..=128).contains(size)) {
                    self.error(attribute.span, "a wave's size is a power of two from 4 to 128");
                }
                let size = std::array::from_fn(|index| sizes.get(index).copied().unwrap_or(0));
                if modes.wave_size.replace(size).is_some_and(|earlier| earlier != size) {
                    self.error(attribute.span, "an earlier attribute gives another size");
                }
            }
            "domain" => modes.domain = self.choice(attribute, &DOMAINS),
            "partitioning" => modes.partitioning = self.choice(attribute, &PARTITIONINGS),
            "outputtopology" => {
                let topology = self.choice(attribute, &TOPOLOGIES);
                (modes.output_primitive, modes.clockwise) =
                    (topology.map(|each| each.0), topology.is_some_and(|each| each.1));
            }
            "outputcontrolpoints" | "maxvertexcount" => {
                modes.output_vertices = self.number(attribute)
            }
            "instance" => modes.instances = self.number(attribute),
            "maxtessfactor" => {
                let bits = self.unit[attribute.arguments]
                    .first()
                    .and_then(|&factor| self.constant_of_type(factor, Ty::FLOAT));
                modes.max_tessellation_factor =
                    bits.map(|bits| Scalar::new(Type::F32, bits).float() as f32);
            }
            "patchconstantfunc" => {
                entry.patch_function = self.string(attribute).map(|name| (name, attribute.span))
            }
            "rootsignature" => {
                modes.root_signature = self.string(attribute).map(|text| (text, attribute.span))
            }
            "earlydepthstencil" => modes.early_depth_stencil = true,
            "waveopsincludehelperlanes" => modes.waves_include_helpers = true,
            "maximalreconvergence" => modes.maximal_reconvergence = true,
            "always_inline" => {}
            _ => return self.node_attribute(attribute, entry),
        }
        true
    }

    fn clip_planes(&mut self, attribute: &Attribute) -> Vec<ExprId> {
        const MOST_PLANES: usize = 6;
        if attribute.arguments.len() > MOST_PLANES {
            self.error(attribute.span, format!("`clipplanes` takes at most {MOST_PLANES} planes"));
        }
        let planes = self.unit[attribute.arguments].iter().map(|&plane| {
            let plane = self.expression(plane);
            if ![Ty::vector(Kind::Float, 4), Ty::Error].contains(&self.type_of(plane)) {
                self.error(self.span_of(plane), "a clipping plane is a `float4`");
            }
            plane
        });
        planes.collect()
    }

    fn group_size(&mut self, attribute: &Attribute) -> Option<[u32; 3]> {
        let size: [u32; 3] = self.numbers(attribute, 3..=3)?.try_into().ok()?;
        let threads =
            size.iter().fold(1u64, |threads, &extent| threads.saturating_mul(extent.into()));
        let most = self.options.target.most_group_threads;
        if threads == 0 || threads > most {
            self.error(attribute.span, format!("a group has from 1 to {most} threads"));
        }
        Some(size)
    }

    #[inline(never)]
    pub(super) fn hint(&mut self, attributes: List<Attribute>, statement: &StmtKind) -> Hint {
        let is_switch = matches!(statement, StmtKind::Switch { .. });
        let is_choice = is_switch || matches!(statement, StmtKind::If { .. });
        let is_loop = matches!(
            statement,
            StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. }
        );
        let mut hint = Hint::None;
        // A declaration has been given its attributes as its own.
        for attribute in
            self.unit[attributes].iter().filter(|_| !matches!(statement, StmtKind::Declaration(_)))
        {
            let name = self.text(attribute.name.symbol).to_ascii_lowercase();
            let (asked, fits) = match name.as_str() {
                "unroll" => match self.numbers(attribute, 0..=1).as_deref() {
                    Some(&[count @ 1..=u32::MAX]) => {
                        (count.try_into().map_or(Hint::Unroll, Hint::UnrollBy), is_loop)
                    }
                    _ => (Hint::Unroll, is_loop),
                },
                "loop" => (Hint::KeepLoop, is_loop),
                "fastopt" if hint == Hint::None => (Hint::KeepLoop, is_loop),
                "branch" => (Hint::Branch, is_choice),
                "flatten" => (Hint::Flatten, is_choice),
                // These steered FXC, and cannot change what the code does.
                "fastopt" | "allow_uav_condition" => (Hint::None, is_loop),
                "forcecase" | "call" => (Hint::None, is_switch),
                "fallthrough" => continue,
                _ => {
                    self.other_attribute(attribute);
                    continue;
                }
            };
            if !fits {
                let message = format!("`{name}` does not apply to this kind of statement");
                self.report(Diagnostic::warning("attribute-statement", attribute.span, message));
            } else if asked != Hint::None {
                if hint != Hint::None && hint != asked {
                    let message = format!("`{name}` overrides an earlier attribute");
                    self.report(Diagnostic::warning(
                        "attribute-statement",
                        attribute.span,
                        message,
                    ));
                }
                hint = asked;
            }
        }
        hint
    }

    pub(super) fn is_vulkan_attribute(&self, attribute: &Attribute) -> bool {
        self.options.target.follows_vulkan() && self.text(attribute.namespace) == "vk"
    }

    /// An attribute that means nothing where it stands.
    #[cold]
    pub(super) fn other_attribute(&mut self, attribute: &Attribute) {
        let is_vulkan = self.text(attribute.namespace) == "vk";
        let name = self.text(attribute.name.symbol);
        self.report(match name {
            "maybe_unused" | "nodiscard" => return,
            _ if is_vulkan || KNOWN.iter().any(|known| known.eq_ignore_ascii_case(name)) => {
                self.ignored(attribute.span, &format!("the attribute `{name}`"))
            }
            _ => {
                let message = format!("the unknown attribute `{name}` is ignored");
                Diagnostic::warning("unknown-attributes", attribute.span, message)
                    .with_suggestion(name, KNOWN)
            }
        });
    }

    pub(super) fn numbers(
        &mut self,
        attribute: &Attribute,
        count: RangeInclusive<usize>,
    ) -> Option<Vec<u32>> {
        if !count.contains(&attribute.arguments.len()) {
            let wanted = if count.start() == count.end() {
                count.end().to_string()
            } else {
                format!("{} to {}", count.start(), count.end())
            };
            self.error(
                attribute.span,
                format!("`{}` takes {wanted} numbers", self.text(attribute.name.symbol)),
            );
            return None;
        }
        let numbers = self.unit[attribute.arguments].iter().map(|&argument| {
            let number = u32::try_from(self.integer_constant(argument)?);
            number
                .map_err(|_| self.error(self.unit[argument].span, "this number is out of range"))
                .ok()
        });
        numbers.collect()
    }

    pub(super) fn number(&mut self, attribute: &Attribute) -> Option<u32> {
        self.numbers(attribute, 1..=1).map(|numbers| numbers[0])
    }

    pub(super) fn string(&mut self, attribute: &Attribute) -> Option<String> {
        self.only_string(attribute, &self.unit[attribute.arguments])
    }

    pub(super) fn only_string(
        &mut self,
        attribute: &Attribute,
        arguments: &[crate::ast::ExprId],
    ) -> Option<String> {
        if let [argument] = *arguments
            && let argument = self.expression(argument)
            && let ExprKind::String(index) = self.program.expressions[argument].kind
        {
            return Some(self.program.strings[index as usize].clone());
        }
        self.error(
            attribute.span,
            format!("`{}` takes one string", self.text(attribute.name.symbol)),
        );
        None
    }

    pub(super) fn choice<T: Copy>(
        &mut self,
        attribute: &Attribute,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let given = self.string(attribute)?;
        let heeds_case = self.text(attribute.name.symbol).eq_ignore_ascii_case("nodelaunch");
        let chosen = choices.iter().find(|choice| {
            choice.0 == given || !heeds_case && choice.0.eq_ignore_ascii_case(&given)
        });
        if chosen.is_none() {
            let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            self.error(attribute.span, format!("`{given}` is not one of {}", names.join(", ")));
        }
        chosen.map(|choice| choice.1)
    }
}
