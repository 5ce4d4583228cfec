//! Decides, as DXC does, which stage inputs and outputs are built in, and gives the others their
//! locations.

use lanec_ir::{
    EntryPoint, Global, GlobalKind, Interpolation, Module, Rate, Stage, SystemValue, Type,
    TypeData, Varying,
};
use lanec_source::Diagnostic;
use spirv::BuiltIn;

use super::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    BuiltIn(BuiltIn),
    Location(u32),
}

struct Element<'m> {
    global: Global,
    varying: &'m Varying,
}

/// The slot of each of an entry point's inputs and outputs, used or not, in the order of its
/// interface.
pub fn assign_slots(
    module: &Module,
    entry: &EntryPoint,
    options: &Options,
) -> Result<Vec<(Global, Slot)>, Vec<Diagnostic>> {
    let mut slots = Vec::new();
    let mut sides = [Vec::new(), Vec::new()];
    for &global in &entry.interface {
        let GlobalKind::Varying(varying) = &module.globals[global].kind else { continue };
        let built_in = match varying.numbered_builtin.map(BuiltIn::from_u32) {
            Some(None) => {
                return Err(vec![Diagnostic::unsupported(
                    module.globals[global].span,
                    "this built-in",
                )]);
            }
            Some(numbered) => numbered,
            None => built_in(entry.stage, varying, module.globals[global].ty, module),
        };
        if built_in.is_none() && varying.system_value >= Some(SystemValue::PointSize) {
            let side = if varying.is_output { "an output" } else { "an input" };
            let message =
                format!("this `vk::builtin` cannot be {side} of the {} stage", entry.stage.name());
            return Err(vec![Diagnostic::error(module.globals[global].span, message)]);
        }
        if built_in.is_none() {
            sides[usize::from(varying.is_output)].push((slots.len(), Element { global, varying }));
        }
        slots.push((global, built_in.map_or(Slot::Location(0), Slot::BuiltIn)));
    }
    for (mut side, patch_stage) in sides.into_iter().zip([Stage::Domain, Stage::Hull]) {
        if let Some((_, lacking)) =
            side.iter().find(|(_, element)| element.varying.location.is_none())
            && side.iter().any(|(_, element)| element.varying.location.is_some())
        {
            let message = "this has no `vk::location`, but others on the same side of the stage do";
            return Err(vec![Diagnostic::error(module.globals[lacking.global].span, message)]);
        }
        // A hull shader's two functions and a domain shader's parameters may declare the same
        // elements in any order.
        if options.alphabetical_locations || entry.stage == patch_stage {
            side.sort_by_cached_key(|(_, element)| {
                semantic(module, element.global, element.varying)
            });
        }
        side.sort_by_key(|(_, element)| element.fixed_location().is_none());

        let mut taken: Vec<(std::ops::Range<u32>, u32)> = Vec::new();
        let mut search_from = 0;
        for (position, element) in side {
            let data = &module.globals[element.global];
            let count = location_count(module, own_type(module, data.ty, element.varying));
            let index = element.varying.blend_index.unwrap_or(0);
            let clash = |first: u32| {
                let overlaps = |range: &std::ops::Range<u32>| {
                    range.start < first.saturating_add(count) && first < range.end
                };
                taken
                    .iter()
                    .find(|(range, other)| *other == index && overlaps(range))
                    .map(|(range, _)| range.end)
            };
            let first = match element.fixed_location() {
                Some(first) if clash(first).is_some() => {
                    return Err(vec![Diagnostic::error(
                        data.span,
                        format!("location {first} overlaps one already in use"),
                    )]);
                }
                Some(first) => first,
                None => std::iter::successors(Some(search_from), |&first| clash(first))
                    .last()
                    .unwrap_or(0),
            };
            if (first, index) == (search_from, 0) {
                search_from = first.saturating_add(count);
            }
            taken.push((first..first.saturating_add(count), index));
            slots[position].1 = Slot::Location(first);
        }
    }
    Ok(slots)
}

impl Element<'_> {
    fn fixed_location(&self) -> Option<u32> {
        let is_target = self.varying.system_value == Some(SystemValue::Target);
        self.varying.location.or(is_target.then_some(self.varying.semantic_index))
    }
}

/// The semantic with its index. Only the global's name can tell `COLOR` from `COLOR0`.
pub(super) fn semantic(module: &Module, global: Global, varying: &Varying) -> String {
    let numbered = format!("{}{}", varying.semantic, varying.semantic_index);
    let is_numbered =
        varying.semantic_index > 0 || module.globals[global].name.ends_with(&numbered);
    if is_numbered { numbered } else { varying.semantic.clone() }
}

pub(super) fn is_arrayed(varying: &Varying) -> bool {
    matches!(varying.rate, Rate::PerVertex | Rate::PerPrimitive)
}

/// The type of an element for one vertex or primitive.
pub(super) fn own_type(module: &Module, ty: Type, varying: &Varying) -> Type {
    module.types.part(ty, 0).filter(|_| is_arrayed(varying)).unwrap_or(ty)
}

fn location_count(module: &Module, ty: Type) -> u32 {
    match module.types[ty] {
        TypeData::Array(array) => {
            location_count(module, array.element).saturating_mul(array.length.unwrap_or(1))
        }
        _ => (module.types.components(ty) * module.types.component_type(ty).bits()).div_ceil(128),
    }
}

/// `None` where the stage passes the system value on like any other element.
fn built_in(stage: Stage, varying: &Varying, ty: Type, module: &Module) -> Option<BuiltIn> {
    use {Stage::*, SystemValue as Value};
    let input = (!varying.is_output).then_some(stage);
    let output = varying.is_output.then_some(stage);
    let is_of_vertex = input != Some(Vertex) && varying.rate != Rate::PerPatch;
    let reaches_rasterizer =
        input == Some(Pixel) || matches!(output, Some(Vertex | Domain | Geometry | Mesh));
    let is_own_input = input.is_some() && varying.rate != Rate::PerVertex;
    Some(match varying.system_value? {
        Value::Position if input == Some(Pixel) => BuiltIn::FragCoord,
        Value::Position if is_of_vertex => BuiltIn::Position,
        Value::ClipDistance if is_of_vertex => BuiltIn::ClipDistance,
        Value::CullDistance if is_of_vertex => BuiltIn::CullDistance,
        Value::PointSize if is_of_vertex => BuiltIn::PointSize,
        Value::VertexId if input == Some(Vertex) => BuiltIn::VertexIndex,
        Value::InstanceId if input == Some(Vertex) => BuiltIn::InstanceIndex,
        Value::StartVertexLocation | Value::BaseVertex if input == Some(Vertex) => {
            BuiltIn::BaseVertex
        }
        Value::StartInstanceLocation | Value::BaseInstance if input == Some(Vertex) => {
            BuiltIn::BaseInstance
        }
        Value::DrawIndex if matches!(input, Some(Vertex | Amplification | Mesh)) => {
            BuiltIn::DrawIndex
        }
        Value::DeviceIndex if is_own_input => BuiltIn::DeviceIndex,
        Value::ViewId if is_own_input => BuiltIn::ViewIndex,
        Value::PrimitiveId if is_own_input && stage != Vertex => BuiltIn::PrimitiveId,
        Value::PrimitiveId if matches!(output, Some(Geometry | Mesh)) => BuiltIn::PrimitiveId,
        Value::GsInstanceId if input == Some(Geometry) => BuiltIn::InvocationId,
        Value::DomainLocation if input == Some(Domain) => BuiltIn::TessCoord,
        Value::TessFactor if output == Some(Hull) || input == Some(Domain) => {
            BuiltIn::TessLevelOuter
        }
        Value::InsideTessFactor if output == Some(Hull) || input == Some(Domain) => {
            BuiltIn::TessLevelInner
        }
        Value::RenderTargetArrayIndex if reaches_rasterizer => BuiltIn::Layer,
        Value::ViewportArrayIndex if reaches_rasterizer => BuiltIn::ViewportIndex,
        Value::ViewportMask if reaches_rasterizer && output.is_some() => BuiltIn::ViewportMaskNV,
        Value::ShadingRate if input == Some(Pixel) => BuiltIn::ShadingRateKHR,
        Value::ShadingRate if matches!(output, Some(Vertex | Geometry | Mesh)) => {
            BuiltIn::PrimitiveShadingRateKHR
        }
        Value::CullPrimitive if output == Some(Mesh) => BuiltIn::CullPrimitiveEXT,
        Value::PrimitiveIndices if !is_arrayed(varying) => BuiltIn::PrimitiveIndicesNV,
        Value::PrimitiveIndices => match module.types.components(own_type(module, ty, varying)) {
            1 => BuiltIn::PrimitivePointIndicesEXT,
            2 => BuiltIn::PrimitiveLineIndicesEXT,
            _ => BuiltIn::PrimitiveTriangleIndicesEXT,
        },
        _ if stage != Pixel => return None,
        Value::IsFrontFace => BuiltIn::FrontFacing,
        Value::SampleIndex => BuiltIn::SampleId,
        Value::Coverage => BuiltIn::SampleMask,
        Value::InnerCoverage => BuiltIn::FullyCoveredEXT,
        Value::HelperInvocation => BuiltIn::HelperInvocation,
        Value::Barycentrics if varying.interpolation == Interpolation::Linear => {
            BuiltIn::BaryCoordNoPerspKHR
        }
        Value::Barycentrics => BuiltIn::BaryCoordKHR,
        Value::Depth | Value::DepthGreaterEqual | Value::DepthLessEqual => BuiltIn::FragDepth,
        Value::StencilRef => BuiltIn::FragStencilRefEXT,
        _ => return None,
    })
}
