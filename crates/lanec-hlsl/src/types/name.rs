//! Types as diagnostics spell them.

use lanec_source::Interner;

use super::{Home, NumericShape, Ty, Types};

impl Types {
    /// Spells the namespaces and structs that lead to a home, each before a `::`.
    pub(crate) fn qualifier(&self, home: Home, names: &Interner) -> String {
        let (name, outer) = match home {
            Home::Global => return String::new(),
            Home::Namespace(id) => {
                (names.resolve(self.namespaces[id].name), self.namespaces[id].home)
            }
            Home::Struct(id) => (self.structs[id].name.as_str(), self.structs[id].home),
        };
        let outer = self.qualifier(outer, names);
        if name.is_empty() { outer } else { format!("{outer}{name}::") }
    }

    pub(crate) fn name(&self, ty: Ty, names: &Interner) -> String {
        match ty {
            Ty::Error => "?".into(),
            Ty::Void => "void".into(),
            Ty::String => "string".into(),
            Ty::Numeric(numeric) => match numeric.shape {
                NumericShape::Scalar => numeric.kind.name().into(),
                NumericShape::Vector(components @ 5..) => {
                    format!("vector<{}, {components}>", numeric.kind.concrete().name())
                }
                NumericShape::Vector(components) => {
                    format!("{}{components}", numeric.kind.concrete().name())
                }
                NumericShape::Matrix(rows, columns) => {
                    format!("{}{rows}x{columns}", numeric.kind.concrete().name())
                }
            },
            Ty::Enum(id) => names.resolve(self.enums[id].name).into(),
            Ty::Struct(id) => self.structs[id].name.clone(),
            Ty::Array(_) => {
                let arrays =
                    std::iter::successors(self.array(ty), |array| self.array(array.element));
                let bounds = arrays
                    .map(|array| array.length.map_or("[]".into(), |length| format!("[{length}]")));
                bounds.fold(self.name(self.innermost(ty).0, names), |name, bound| name + &bound)
            }
            Ty::Object(id) => match self.objects[id] {
                object if object.element == Ty::Void => object.name(),
                object => format!("{}<{}>", object.kind.name(), self.name(object.element, names)),
            },
        }
    }
}
