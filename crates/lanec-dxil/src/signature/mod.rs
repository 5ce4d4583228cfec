//! A stage's signatures: its inputs, its outputs, and its patch constants or the outputs of its
//! primitives.

pub(crate) mod dependencies;
mod pack;
pub(crate) mod semantics;

use lanec_ir::{
    EntryPoint, Global, GlobalData, GlobalKind, Interpolation, Module, NumberKind, Rate, Sampling,
    Stage,
};
use lanec_ir::{SystemValue, Type, Types, Varying};
use lanec_source::{Diagnostic, Span};

pub(crate) use self::semantics::Role;
use self::semantics::{Holds, SEMANTICS, Semantic};
use crate::Options;
use crate::bindings::component_type;
use crate::features::Features;
use crate::llvm::Ty;
use crate::model::Demands;
use crate::operations::DxOp;

pub(crate) const INPUTS: usize = 0;
pub(crate) const OUTPUTS: usize = 1;
pub(crate) const PATCH_OR_PRIMITIVE: usize = 2;

pub(crate) const MOST_ROWS: u32 = 32;
const MOST_TARGETS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Undefined,
    Constant,
    Linear,
    LinearCentroid,
    NoPerspective,
    NoPerspectiveCentroid,
    LinearSample,
    NoPerspectiveSample,
}

#[derive(Clone)]
pub(crate) struct Element {
    pub(crate) global: Global,
    pub(crate) name: String,
    pub(crate) first_index: u32,
    /// Where the system value means something.
    pub(crate) semantic: Option<&'static Semantic>,
    pub(crate) role: Role,
    pub(crate) kind: NumberKind,
    pub(crate) stored: Ty,
    pub(crate) interpolation: Mode,
    pub(crate) rows: u32,
    pub(crate) columns: u32,
    pub(crate) stream: u32,
    /// The first row and column of the element, once it is packed.
    pub(crate) start: Option<(u32, u32)>,
    /// The columns that the code reads or writes, from the element's first.
    pub(crate) used_columns: u32,
    /// Those that it reaches by a row that is not a constant.
    pub(crate) indexed_columns: u32,
    pub(crate) span: Span,
}

impl Element {
    pub(crate) fn is(&self, value: SystemValue) -> bool {
        self.semantic.is_some_and(|semantic| semantic.value == value)
    }

    pub(crate) fn component_type(&self) -> u32 {
        component_type(self.stored.scalar(), self.kind, None)
    }

    /// The columns of a row that it takes, and those of them that the code uses.
    pub(crate) fn column_masks(&self) -> (u32, u32) {
        let first = self.start.map_or(0, |(_, column)| column);
        (((1 << self.columns) - 1) << first, self.used_columns << first)
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = u32> + use<> {
        let first = self.first_index;
        (0..self.rows).map(move |row| first.wrapping_add(row))
    }
}

#[derive(Default)]
pub(crate) struct Signatures(pub(crate) [Vec<Element>; 3]);

/// Whether it is an array with an element for each vertex or primitive.
pub(crate) fn is_arrayed(varying: &Varying) -> bool {
    matches!(varying.rate, Rate::PerVertex | Rate::PerPrimitive)
}

/// How many rows a type takes, and the scalar or vector in each.
pub(crate) fn row_count(types: &Types, ty: Type) -> (u32, Type) {
    match types.part(ty, 0).filter(|_| types.is_aggregate(ty)) {
        Some(element) => {
            let (rows, row) = row_count(types, element);
            (rows.saturating_mul(types.part_count(ty).unwrap_or(1)), row)
        }
        None => (1, ty),
    }
}

/// How many scalars lie up to the last that one stream's elements take.
pub(crate) fn scalars_used(elements: &[Element], stream: u32) -> u32 {
    let end = |element: &Element| {
        element.start.map(|(row, column)| (row + element.rows - 1) * 4 + column + element.columns)
    };
    elements.iter().filter(|element| element.stream == stream).filter_map(end).max().unwrap_or(0)
}

impl Signatures {
    pub(crate) fn new(
        module: &Module,
        entry: &EntryPoint,
        options: &Options,
        demands: &mut Demands,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut signatures = Signatures::default();
        for &global in &entry.interface {
            let data = &module.globals[global];
            let GlobalKind::Varying(varying) = &data.kind else { continue };
            let role = Role::of(entry.stage, varying);
            if matches!(role, Role::Operation(_) | Role::False | Role::Indices) {
                check_unlisted(&module.types, data, varying, role)?;
                continue;
            }
            let element = describe(&module.types, (global, data, varying), entry.stage, demands)?;
            let list = match varying.rate {
                Rate::PerPatch | Rate::PerPrimitive => PATCH_OR_PRIMITIVE,
                _ => usize::from(varying.is_output),
            };
            // Each render target is an element.
            let targets = element.indices().map(|first_index| Element {
                first_index,
                rows: 1,
                ..element.clone()
            });
            if role == Role::Target {
                signatures.0[list].extend(targets)
            } else {
                signatures.0[list].push(element)
            }
        }
        for (list, elements) in signatures.0.iter_mut().enumerate() {
            check_repeats(elements)?;
            pack::pack(elements, entry.stage == Stage::Vertex && list == INPUTS, options)?;
        }
        Ok(signatures)
    }

    /// A varying's element, with its number in its own signature.
    pub(crate) fn find(&self, global: Global) -> Option<(u32, &Element)> {
        self.0
            .iter()
            .flat_map(|elements| (0..).zip(elements))
            .find(|(_, element)| element.global == global)
    }

    pub(crate) fn has(&self, list: usize, values: &[SystemValue]) -> bool {
        self.0[list].iter().any(|element| values.iter().any(|&value| element.is(value)))
    }

    pub(crate) fn features(&self, stage: Stage) -> Features {
        use SystemValue::{
            Barycentrics, RenderTargetArrayIndex, ShadingRate, StencilRef, ViewportArrayIndex,
        };
        let has_array_index = |list| self.has(list, &[RenderTargetArrayIndex, ViewportArrayIndex]);
        let passes_array_index = match stage {
            Stage::Vertex => has_array_index(OUTPUTS),
            Stage::Geometry => has_array_index(INPUTS),
            Stage::Hull | Stage::Domain => has_array_index(INPUTS) || has_array_index(OUTPUTS),
            _ => false,
        };
        let mut features = Features::empty();
        features.set(Features::ARRAY_INDEX_BEFORE_RASTERIZER, passes_array_index);
        features.set(
            Features::SHADING_RATE,
            self.has(INPUTS, &[ShadingRate]) || self.has(OUTPUTS, &[ShadingRate]),
        );
        features.set(Features::BARYCENTRICS, self.has(INPUTS, &[Barycentrics]));
        features.set(Features::STENCIL_REFERENCE, self.has(OUTPUTS, &[StencilRef]));
        features
    }

    /// Whether a pixel shader with these inputs runs once for each sample.
    pub(crate) fn runs_per_sample(&self) -> bool {
        self.0[INPUTS].iter().any(|input| {
            matches!(input.interpolation, Mode::LinearSample | Mode::NoPerspectiveSample)
                || input.is(SystemValue::SampleIndex)
        })
    }

    /// A driver may pass the view to a pixel shader as one more flat input.
    pub(crate) fn has_room_for_view_id(&self) -> bool {
        (0..MOST_ROWS).any(|row| {
            let is_in_row = |input: &&Element| {
                input.start.is_some_and(|(first, _)| (first..first + input.rows).contains(&row))
            };
            self.0[INPUTS].iter().filter(is_in_row).all(|input| {
                input.interpolation == Mode::Constant
                    && input.rows == 1
                    && input.column_masks().0 < 0b1000
            })
        })
    }
}

fn describe(
    types: &Types,
    (global, data, varying): (Global, &GlobalData, &Varying),
    stage: Stage,
    demands: &mut Demands,
) -> Result<Element, Box<Diagnostic>> {
    let fail = |complaint: &str| {
        Err(Diagnostic::error(data.span, format!("`{}` {complaint}", varying.semantic)).into())
    };

    let (rows, row) =
        row_count(types, types.part(data.ty, 0).filter(|_| is_arrayed(varying)).unwrap_or(data.ty));
    let role = Role::of(stage, varying);
    let columns = types.components(row);
    let mut stored = Ty::of(types.component_type(row));
    let semantic = SEMANTICS
        .iter()
        .find(|known| Some(known.value) == varying.system_value && role != Role::Arbitrary);
    let holds = semantic.map_or(Holds::Anything, |semantic| semantic.holds);
    let is_float = stored.is_float();
    match holds {
        _ if role == Role::Refused => {
            return fail(&format!(
                "is not an {} of this stage",
                if varying.is_output { "output" } else { "input" }
            ));
        }
        _ if stored.bits() == 64 => {
            return fail("has 64 bits, which Direct3D cannot pass between stages");
        }
        _ if rows > MOST_ROWS => return fail(&format!("takes more than {MOST_ROWS} rows")),
        _ if role == Role::Target && varying.semantic_index.saturating_add(rows) > MOST_TARGETS => {
            return fail(&format!("goes past the last of {MOST_TARGETS} render targets"));
        }
        Holds::Integer if is_float || rows * columns != 1 => return fail("must be one integer"),
        Holds::Integer
            if stored.bits() == 16
                && matches!(
                    varying.system_value,
                    Some(SystemValue::IsFrontFace | SystemValue::Coverage)
                ) =>
        {
            return fail("must have 32 bits");
        }
        Holds::Boolean if varying.kind != NumberKind::Bool || rows * columns != 1 => {
            return fail("must be one `bool`");
        }
        Holds::Floats if !is_float => return fail("must hold floats"),
        Holds::FloatVector(components) if !is_float || (rows, columns) != (1, components) => {
            return fail(&format!("must be a `float{components}`"));
        }
        _ => demands.require(
            semantic.map_or(0, |it| it.model),
            format_args!("`{}`", varying.semantic),
            data.span,
        ),
    }
    // Without 16-bit types, DXIL's stand for the minimum precisions.
    if varying.is_relaxed_precision && holds != Holds::Integer {
        stored = if is_float { Ty::F16 } else { Ty::I16 };
    }
    Ok(Element {
        global,
        name: semantic.map_or(varying.semantic.as_str(), |semantic| semantic.name).to_owned(),
        first_index: varying.semantic_index,
        semantic,
        role,
        kind: if holds == Holds::Integer { NumberKind::Unsigned } else { varying.kind },
        stored,
        interpolation: interpolation(stage, varying, role),
        rows,
        columns,
        stream: varying.stream,
        start: None,
        used_columns: 0,
        indexed_columns: 0,
        span: data.span,
    })
}

/// Checks the type of a system value that an operation gives or takes, outside the signature.
fn check_unlisted(
    types: &Types,
    data: &GlobalData,
    varying: &Varying,
    role: Role,
) -> Result<(), Box<Diagnostic>> {
    let (rows, row) = row_count(types, data.ty);
    let scalar = types.component_type(row);
    let (fits, wanted) = match role {
        Role::Indices => {
            (scalar == Type::I32 && varying.kind != NumberKind::Bool, "vectors of `uint`")
        }
        Role::Operation(DxOp::DomainLocation) => {
            (scalar.is_float() && rows == 1, "a vector of floats")
        }
        _ => (scalar.is_int() && (rows, row) == (1, scalar), "one integer"),
    };
    let name = if role == Role::Indices { "indices" } else { &varying.semantic };
    if fits {
        Ok(())
    } else {
        Err(Diagnostic::error(data.span, format!("`{name}` must be {wanted}")).into())
    }
}

fn interpolation(stage: Stage, varying: &Varying, role: Role) -> Mode {
    use Mode::*;
    match (stage, varying.is_output, varying.rate) {
        (Stage::Vertex, false, _) | (Stage::Pixel, true, _) | (_, _, Rate::PerPatch) => {
            return Undefined;
        }
        (Stage::Geometry, false, Rate::Single) => return Undefined,
        (_, _, Rate::PerPrimitive) | (Stage::Pixel, _, Rate::PerVertex) => return Constant,
        _ => {}
    }
    let modes = match varying.interpolation {
        _ if role == Role::System && varying.system_value == Some(SystemValue::Position) => {
            [NoPerspective, NoPerspectiveCentroid, NoPerspectiveSample]
        }
        _ if varying.kind != NumberKind::Float => return Constant,
        Interpolation::Flat => return Constant,
        Interpolation::Linear => [NoPerspective, NoPerspectiveCentroid, NoPerspectiveSample],
        Interpolation::Perspective => [Linear, LinearCentroid, LinearSample],
    };
    modes[Sampling::ALL.iter().position(|&sampling| sampling == varying.sampling).unwrap_or(0)]
}

fn check_repeats(elements: &[Element]) -> Result<(), Box<Diagnostic>> {
    let mut seen = rustc_hash::FxHashMap::default();
    for element in elements {
        for index in element.indices() {
            if let Some(first) = seen
                .insert((element.stream, element.name.to_ascii_lowercase(), index), element.span)
            {
                let error = Diagnostic::error(
                    element.span,
                    format!("the semantic `{}{index}` is used twice", element.name),
                );
                return Err(error.with_label(first, "first used here").into());
            }
        }
    }
    Ok(())
}
