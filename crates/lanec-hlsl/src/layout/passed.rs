//! The types in which a library's functions for Direct3D take and give values. DXC's linker joins
//! two libraries only if these are DXC's own, down to the names of structs.

use lanec_ir::{Member, StructType, Type, TypeData};

use super::TypeMaker;
use crate::spelling;
use crate::types::{Kind, Numeric, NumericShape, Ty};

impl TypeMaker<'_> {
    /// An array has one dimension here, and a matrix is a struct with its scalars in rows.
    pub(crate) fn passed(&mut self, ty: Ty, is_in_memory: bool) -> Type {
        match (ty, self.source.arithmetic(ty)) {
            (_, Some(number)) => self.passed_number(number, is_in_memory),
            (Ty::Array(_), _) => {
                let (element, length) = self.source.innermost(ty);
                let element = self.passed(element, true);
                self.target.array(element, length.unwrap_or(0))
            }
            (Ty::Struct(id), _) => {
                let declared = &self.source.structs[id];
                let members =
                    declared.slots.iter().map(|slot| self.passed_member(slot.ty)).collect();
                let keyword = if declared.is_class { "class" } else { "struct" };
                let qualifier = self.source.qualifier(declared.home, self.names);
                let name = spelling::of_struct(self.source, self.names, id);
                self.named(format!("{keyword}.{qualifier}{name}"), members)
            }
            _ => self.plain(ty),
        }
    }

    /// Within a struct an array keeps all its dimensions.
    fn passed_member(&mut self, ty: Ty) -> Type {
        let Some(array) = self.source.array(ty) else { return self.passed(ty, true) };
        let element = self.passed_member(array.element);
        self.target.array(element, array.length.unwrap_or(0))
    }

    fn passed_number(&mut self, Numeric { kind, shape }: Numeric, is_in_memory: bool) -> Type {
        let is_stored = is_in_memory || shape.is_matrix();
        let scalar = self.narrow(kind).unwrap_or(if is_stored { kind.stored() } else { kind.ir() });
        let row = self.target.intern(TypeData::Vector(scalar, shape.columns() as u16));
        match shape {
            NumericShape::Scalar => scalar,
            NumericShape::Vector(_) => row,
            NumericShape::Matrix(rows, columns) => {
                let contents = self.target.array(row, rows.into());
                self.named(
                    format!("class.matrix.{}.{rows}.{columns}", name_in_c(kind)),
                    vec![contents],
                )
            }
        }
    }

    fn named(&mut self, name: String, members: Vec<Type>) -> Type {
        let members = members.into_iter().map(Member::unnamed).collect();
        let fields = StructType { name: name.into(), members, ..StructType::default() };
        self.target.intern(TypeData::Struct(Box::new(fields)))
    }
}

fn name_in_c(kind: Kind) -> &'static str {
    match kind {
        Kind::Uint => "uint",
        Kind::Float16 => "half",
        other => other.name(),
    }
}
