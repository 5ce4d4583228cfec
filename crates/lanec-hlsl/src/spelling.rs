//! Types as DXC spells them in the names of its LLVM types, which is as clang prints them.
//! Reflection shows these names, and the linker compares them.

use lanec_source::Interner;

use crate::types::{Kind, Numeric, NumericShape, StructId, TemplateArgument, Ty, Types};

pub(crate) fn of_type(types: &Types, names: &Interner, ty: Ty) -> String {
    match ty {
        Ty::Numeric(Numeric { kind, shape }) => {
            let scalar = match kind {
                Kind::Uint => "unsigned int",
                Kind::Int16 => "short",
                Kind::Uint16 => "unsigned short",
                Kind::Int64 => "long long",
                Kind::Uint64 => "unsigned long long",
                Kind::Float16 => "half",
                _ => kind.name(),
            }
            .to_owned();
            match shape {
                NumericShape::Scalar => scalar,
                NumericShape::Vector(count) => instance("vector", &[scalar, count.to_string()]),
                NumericShape::Matrix(rows, columns) => {
                    instance("matrix", &[scalar, rows.to_string(), columns.to_string()])
                }
            }
        }
        Ty::Struct(id) => {
            types.qualifier(types.structs[id].home, names) + &of_struct(types, names, id)
        }
        Ty::Object(id) if types.objects[id].element != Ty::Void => {
            let object = types.objects[id];
            instance(&object.name(), &[of_type(types, names, object.element)])
        }
        _ => types.name(ty, names),
    }
}

/// A struct's name without what encloses it.
pub(crate) fn of_struct(types: &Types, names: &Interner, id: StructId) -> String {
    let declared = &types.structs[id];
    let Some((template, _)) = declared.name.split_once('<') else {
        return declared.name.clone();
    };
    let arguments = declared.template_arguments.iter().map(|argument| match *argument {
        TemplateArgument::Type(ty) => of_type(types, names, ty),
        TemplateArgument::Value(value) => value.to_string(),
    });
    instance(template, &arguments.collect::<Vec<_>>())
}

fn instance(template: &str, arguments: &[String]) -> String {
    let list = arguments.join(", ");
    format!("{template}<{list}{}>", if list.ends_with('>') { " " } else { "" })
}
