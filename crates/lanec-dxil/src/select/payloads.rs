//! The structs that ray-tracing and mesh stages hand to each other. They keep their shape.

use lanec_ir::{AddressSpace, EntryPoint, Global, Stage, Type, TypeData, Types};
use rustc_hash::FxHashMap;

use super::Selector;
use crate::llvm::{self, GROUP_SHARED_SPACE, Ty, Val, Variable};
use crate::operations::DxOp;

const MOST_TASK_PAYLOAD_BYTES: u32 = 16384;
const MOST_ATTRIBUTE_BYTES: u32 = 32;

/// The type of data that passes between shaders. Only ray-tracing shaders keep its vectors. Each
/// struct that is made goes to `structs`.
pub(crate) fn shaped_type(
    types: &Types,
    ty: Type,
    has_vectors: bool,
    code: &mut llvm::Module,
    structs: &mut FxHashMap<Type, Ty>,
) -> Ty {
    let mut inner = |part| shaped_type(types, part, has_vectors, code, structs);
    let shape = match &types[ty] {
        TypeData::Struct(fields) => {
            let members = fields.members.iter().map(|member| inner(member.ty)).collect();
            let shaped = code.structure(&format!("struct.{}", fields.name), members);
            structs.insert(ty, shaped);
            return shaped;
        }
        TypeData::Array(array) => {
            llvm::Type::Array(inner(array.element), array.length.unwrap_or(0))
        }
        &TypeData::Vector(scalar, count) if has_vectors => {
            llvm::Type::Vector(inner(scalar), count.into())
        }
        &TypeData::Vector(scalar, count) => llvm::Type::Array(inner(scalar), count.into()),
        _ => return Ty::of(ty).stored(),
    };
    code.ty(shape)
}

impl Selector<'_, '_> {
    pub(super) fn receive_payloads(&mut self, entry: &EntryPoint) {
        for &global in &entry.interface {
            let space = self.shared.ir.globals[global].kind.space();
            if matches!(space, None | Some(AddressSpace::Input | AddressSpace::Output)) {
                continue;
            }
            let ty = self.payload_type(global);
            let pointer = if entry.stage == Stage::Mesh {
                self.call(DxOp::GetMeshPayload, ty, &[])
            } else {
                let pointer = self.code.module.ty(llvm::Type::Pointer(ty, 0));
                self.needs.parameters.push(pointer);

                self.code.emit_argument(pointer)
            };
            self.payloads.insert(global, pointer);
            let bytes = self.payload_bytes(global, ty);
            *if space == Some(AddressSpace::HitAttribute) {
                &mut self.needs.attribute_bytes
            } else {
                &mut self.needs.payload_bytes
            } = bytes;
        }
        let (wanted, what) = match entry.stage {
            Stage::AnyHit | Stage::ClosestHit => (2, "its payload and its attributes"),
            Stage::Miss | Stage::Callable => (1, "its payload"),
            _ => return,
        };
        if self.needs.parameters.len() != wanted {
            self.error(format!("in Direct3D this shader must take {what}"));
        }
    }

    fn payload_bytes(&mut self, global: Global, ty: Ty) -> u32 {
        let bytes = u32::try_from(self.code.module.size_and_alignment(ty).0).unwrap_or(u32::MAX);
        let most = match self.shared.ir.globals[global].kind.space() {
            Some(AddressSpace::TaskPayload) => MOST_TASK_PAYLOAD_BYTES,
            Some(AddressSpace::HitAttribute) => MOST_ATTRIBUTE_BYTES,
            _ => u32::MAX,
        };
        if bytes == 0 && most == MOST_TASK_PAYLOAD_BYTES && self.stage == Some(Stage::Amplification)
        {
            self.error("a payload for Direct3D needs a member");
        }
        if bytes > most {
            self.error(format!(
                "`{}` has {bytes} bytes, and may have at most {most}",
                self.shared.ir.globals[global].name
            ));
        }
        bytes
    }

    fn payload_type(&mut self, global: Global) -> Ty {
        let data = &self.shared.ir.globals[global];
        if !matches!(self.types[data.ty], TypeData::Struct(_)) {
            self.error("a payload must be a struct");
        }
        let has_vectors = data.kind.space() != Some(AddressSpace::TaskPayload);
        shaped_type(
            self.types,
            data.ty,
            has_vectors,
            self.code.module,
            &mut self.shared.payload_structs,
        )
    }

    /// Its address, and the struct that lies there.
    pub(super) fn payload(&mut self, global: Global) -> (Val, Ty) {
        let known = self.payloads.get(&global).copied();
        let pointer = known.unwrap_or_else(|| {
            let ty = self.payload_type(global);
            let data = &self.shared.ir.globals[global];
            let bytes = self.payload_bytes(global, ty);
            if data.kind.space() != Some(AddressSpace::TaskPayload) {
                return self.code.alloca(ty);
            }
            // The validator takes the size of the payload's address as the least.
            self.needs.payload_bytes = bytes.max(4);
            *self.shared.variables.entry(global).or_insert_with(|| {
                let name = format!("{}.payload", data.name);
                let initializer = Some(self.code.undefined(ty));
                let space = GROUP_SHARED_SPACE;
                self.code.module.add_variable(Variable {
                    name,
                    ty,
                    space,
                    is_constant: false,
                    is_internal: false,
                    initializer,
                })
            })
        });
        self.payloads.insert(global, pointer);
        (pointer, self.code.module.part(self.code.type_of(pointer), 0))
    }
}
