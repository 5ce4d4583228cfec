//! What an entry point asks of a pipeline, read from its SPIR-V. A driver trusts that the two agree
//! and crashes when they do not, so they are compared first.

use crate::description::resource::Dimension;
use crate::description::{ShaderDescription, Stage};
use crate::error::Result;
use ash::vk::DescriptorType;
use spirv::{Decoration, Dim, ExecutionModel, Op, StorageClass, Word};
use std::collections::{BTreeSet, HashMap};

const HEADER_WORDS: usize = 5;

/// A shader's code, with the descriptors that its entry point uses.
pub(crate) struct Shader {
    pub words: Vec<u32>,
    pub descriptors: Vec<UsedDescriptor>,
}

pub(crate) struct UsedDescriptor {
    /// The variable's name, which is empty in a module without debug names.
    pub name: String,
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorType,
    /// The number of descriptors, which is `None` for an unbounded array.
    pub count: Option<u32>,
    /// A texture's dimension. It is `None` for other resources, and for the textures that a
    /// description cannot give, such as multisampled ones.
    pub dimension: Option<Dimension>,
}

impl Shader {
    pub(crate) fn read(code: &[u8], description: &ShaderDescription) -> Result<Self> {
        let &ShaderDescription { stage, ref entry, position, .. } = description;
        position.require(
            !code.starts_with(b"DXBC"),
            format_args!("the {stage:?} shader is DXIL; Vulkan needs SPIR-V"),
        )?;
        let not_spirv =
            || position.error(format!("the {stage:?} shader is not SPIR-V, or is cut short"));
        let words =
            ash::util::read_spv(&mut std::io::Cursor::new(code)).map_err(|_| not_spirv())?;
        let module = Module::index(&words).ok_or_else(not_spirv)?;
        let function = module.entry_points.get(&(execution_model(stage) as u32, entry.clone()));
        let used = function.and_then(|&function| module.ids_used_from(function));
        let used = used.ok_or_else(|| {
            position.error(format!("the SPIR-V has no {stage:?} entry point named '{entry}'"))
        })?;
        Ok(Self {
            descriptors: used.into_iter().filter_map(|id| module.descriptor(id)).collect(),
            words,
        })
    }
}

fn execution_model(stage: Stage) -> ExecutionModel {
    match stage {
        Stage::Compute => ExecutionModel::GLCompute,
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Hull => ExecutionModel::TessellationControl,
        Stage::Domain => ExecutionModel::TessellationEvaluation,
        Stage::Geometry => ExecutionModel::Geometry,
        Stage::Pixel => ExecutionModel::Fragment,
        Stage::Amplification => ExecutionModel::TaskEXT,
        Stage::Mesh => ExecutionModel::MeshEXT,
        Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
        Stage::Miss => ExecutionModel::MissKHR,
        Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
        Stage::AnyHit => ExecutionModel::AnyHitKHR,
        Stage::Intersection => ExecutionModel::IntersectionKHR,
        Stage::Callable => ExecutionModel::CallableKHR,
    }
}

/// The few instructions of a module that tell of descriptors. The rest are skipped unread, so an
/// unknown extension does no harm.
#[derive(Default)]
struct Module<'a> {
    /// The function of each entry point, by its execution model and its name.
    entry_points: HashMap<(u32, String), Word>,
    /// The pointers and callees that each whole function mentions.
    functions: HashMap<Word, Vec<Word>>,
    /// The instruction that defines each type: its opcode, and the operands after its result ID.
    types: HashMap<Word, (Op, &'a [Word])>,
    /// The type of each variable, by the variable's ID.
    variables: HashMap<Word, Word>,
    constants: HashMap<Word, u32>,
    names: HashMap<Word, &'a [Word]>,
    decorations: HashMap<(Word, u32), &'a [Word]>,
}

fn string(words: &[Word]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl<'a> Module<'a> {
    fn index(words: &'a [Word]) -> Option<Self> {
        let mut module = Self::default();
        let mut open_function: Option<(Word, Vec<Word>)> = None;
        let mut rest = words.get(HEADER_WORDS..)?;
        while let Some(first) = rest.first() {
            let operands = rest.get(1..(first >> 16) as usize)?;
            rest = &rest[1 + operands.len()..];
            match (Op::from_u32(first & 0xFFFF), operands, &mut open_function) {
                (Some(Op::Function), &[_, id, ..], _) => open_function = Some((id, Vec::new())),
                (Some(Op::FunctionEnd), ..) => module.functions.extend(open_function.take()),
                (Some(op), _, Some((_, mentioned))) => {
                    mentioned.extend(pointers_and_callees(op, operands))
                }
                (Some(op), _, None) => module.record_global(op, operands),
                (None, ..) => {}
            }
        }
        open_function.is_none().then_some(module)
    }

    fn record_global(&mut self, op: Op, operands: &'a [Word]) {
        match (op, operands) {
            (Op::EntryPoint, &[model, function, ref name @ ..]) => {
                self.entry_points.extend([((model, string(name)), function)])
            }
            (Op::Name, &[id, ref name @ ..]) => self.names.extend([(id, name)]),
            (Op::Decorate, &[id, decoration, ref values @ ..]) => {
                self.decorations.extend([((id, decoration), values)])
            }
            (Op::Variable, &[pointer, id, ..]) => self.variables.extend([(id, pointer)]),
            (Op::Constant, &[_, id, value, ..]) => self.constants.extend([(id, value)]),
            (
                Op::TypePointer
                | Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeStruct
                | Op::TypeSampler
                | Op::TypeImage
                | Op::TypeSampledImage
                | Op::TypeAccelerationStructureKHR,
                &[id, ref operands @ ..],
            ) => self.types.extend([(id, (op, operands))]),
            _ => {}
        }
    }

    /// What `entry` and its callees mention, or `None` if there is no such function.
    fn ids_used_from(&self, entry: Word) -> Option<BTreeSet<Word>> {
        let mut pending = self.functions.get(&entry)?.clone();
        let mut used = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if used.insert(id) {
                pending.extend(self.functions.get(&id).into_iter().flatten());
            }
        }
        Some(used)
    }

    fn descriptor(&self, variable: Word) -> Option<UsedDescriptor> {
        let decoration =
            |id, decoration: Decoration| self.decorations.get(&(id, decoration as u32));
        let set = *decoration(variable, Decoration::DescriptorSet)?.first()?;
        let binding = *decoration(variable, Decoration::Binding)?.first()?;
        let &(Op::TypePointer, &[storage_class, pointee]) =
            self.types.get(self.variables.get(&variable)?)?
        else {
            return None;
        };
        let (element, count) = match *self.types.get(&pointee)? {
            (Op::TypeArray, &[element, length]) => (element, self.constants.get(&length).copied()),
            (Op::TypeRuntimeArray, &[element]) => (element, None),
            _ => (pointee, Some(1)),
        };
        let is_storage = storage_class == StorageClass::StorageBuffer as u32
            || decoration(element, Decoration::BufferBlock).is_some();
        let (op, operands) = *self.types.get(&element)?;
        let image = match (op, operands) {
            (Op::TypeSampledImage, [image]) => self.types.get(image)?.1,
            (Op::TypeImage, _) => operands,
            _ => &[],
        };
        let kind = match op {
            Op::TypeSampler => DescriptorType::SAMPLER,
            Op::TypeSampledImage => match image_kind(image)? {
                DescriptorType::SAMPLED_IMAGE => DescriptorType::COMBINED_IMAGE_SAMPLER,
                texel_buffer => texel_buffer,
            },
            Op::TypeImage => image_kind(image)?,
            Op::TypeAccelerationStructureKHR => DescriptorType::ACCELERATION_STRUCTURE_KHR,
            _ if is_storage => DescriptorType::STORAGE_BUFFER,
            _ => DescriptorType::UNIFORM_BUFFER,
        };
        let name = string(self.names.get(&variable).copied().unwrap_or_default());
        Some(UsedDescriptor { name, set, binding, kind, count, dimension: image_dimension(image) })
    }
}

/// The operands through which an instruction may reach a descriptor's variable.
fn pointers_and_callees(op: Op, operands: &[Word]) -> &[Word] {
    let range = match op {
        Op::Store | Op::CopyMemory => 0..2,
        Op::Load
        | Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::PtrAccessChain
        | Op::ImageTexelPointer
        | Op::ArrayLength
        | Op::CopyObject => 2..3,
        Op::FunctionCall | Op::Select | Op::Phi => 2..operands.len(),
        _ => 0..0,
    };
    operands.get(range).unwrap_or_default()
}

fn image_kind(operands: &[Word]) -> Option<DescriptorType> {
    let &[_, dimension, _, _, _, sampled, ..] = operands else { return None };
    let is_storage = sampled == 2;
    Some(match (Dim::from_u32(dimension)?, is_storage) {
        (Dim::DimSubpassData, _) => DescriptorType::INPUT_ATTACHMENT,
        (Dim::DimBuffer, true) => DescriptorType::STORAGE_TEXEL_BUFFER,
        (Dim::DimBuffer, false) => DescriptorType::UNIFORM_TEXEL_BUFFER,
        (_, true) => DescriptorType::STORAGE_IMAGE,
        (_, false) => DescriptorType::SAMPLED_IMAGE,
    })
}

fn image_dimension(operands: &[Word]) -> Option<Dimension> {
    let &[_, dimension, _, arrayed, 0, ..] = operands else { return None };
    Some(match (Dim::from_u32(dimension)?, arrayed == 1) {
        (Dim::Dim1D, false) => Dimension::Line,
        (Dim::Dim1D, true) => Dimension::LineArray,
        (Dim::Dim2D, false) => Dimension::Plane,
        (Dim::Dim2D, true) => Dimension::PlaneArray,
        (Dim::Dim3D, false) => Dimension::Volume,
        (Dim::DimCube, false) => Dimension::Cube,
        (Dim::DimCube, true) => Dimension::CubeArray,
        _ => return None,
    })
}
