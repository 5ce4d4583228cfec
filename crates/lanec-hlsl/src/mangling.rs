//! The names of a library's functions and variables, which DXC mangles as Visual C++ does.
//!
//! See <https://en.wikiversity.org/wiki/Visual_C%2B%2B_name_mangling>.

use crate::lower::Source;
use crate::tree::{Direction, Function, Storage, Variable};
use crate::types::{Home, Kind, Numeric, NumericShape, Object, ObjectKind, TemplateArgument, Ty};

/// A digit stands for a name or a parameter that has been spelt before, so only ten are remembered.
const MOST_REMEMBERED: usize = 10;

/// Mangles a function under the given name, which a flag may have changed from its own.
pub(crate) fn function(source: Source, function: &Function, name: &str) -> String {
    let mut mangler = Mangler::new(source);
    mangler.text.push_str("\x01?");
    match function.template_arguments.as_slice() {
        [] => mangler.name(name),
        arguments => mangler.text += &mangler.instance(name, arguments),
    }
    mangler.home(function.home);
    mangler.text += match function.home {
        Home::Struct(_) if function.is_method => "QAA",
        Home::Struct(_) => "SA",
        _ => "YA",
    };
    if function.result_is_const {
        mangler.text += "?B";
    } else if matches!(function.result, Ty::Array(_)) {
        mangler.text += "$$B";
    } else if !matches!(
        function.result,
        Ty::Void | Ty::Numeric(Numeric { shape: NumericShape::Scalar, .. })
    ) {
        mangler.text += "?A";
    }
    mangler.ty(function.result);
    let parameters = &function.parameters[function.is_method.into()..];
    parameters.iter().for_each(|&id| mangler.parameter(&source.program.variables[id]));
    mangler.text + if parameters.is_empty() { "XZ" } else { "@Z" }
}

pub(crate) fn variable(source: Source, variable: &Variable) -> String {
    let mut mangler = Mangler::new(source);
    mangler.text.push_str("\x01?");
    mangler.name(source.names.resolve(variable.name));
    mangler.home(variable.home);
    mangler.text.push('3');
    mangler.sample_count = variable.decorations.sample_count;
    match source.program.types.array(variable.ty) {
        Some(array) => {
            mangler.text += "PA";
            mangler.ty(array.element);
        }
        None => mangler.ty(variable.ty),
    }
    mangler.text + "A"
}

/// A parameter's qualifier tells it from an earlier one of its type, even where it is not spelt.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Qualifier {
    None,
    Const,
    /// DXC gives this to `out` and `inout` parameters.
    Restrict,
}

struct Mangler<'a> {
    source: Source<'a>,
    text: String,
    names: Vec<String>,
    /// The parameters that a digit can stand for.
    parameters: Vec<(Ty, Qualifier)>,
    /// A variable holds this argument of a multisampled texture, since its type does not.
    sample_count: u32,
}

impl<'a> Mangler<'a> {
    fn new(source: Source<'a>) -> Self {
        Mangler {
            source,
            text: String::new(),
            names: Vec::new(),
            parameters: Vec::new(),
            sample_count: 0,
        }
    }

    fn name(&mut self, name: &str) {
        self.remembered(format!("{name}@"));
    }

    fn remembered(&mut self, spelling: String) {
        match self.names.iter().take(MOST_REMEMBERED).position(|known| *known == spelling) {
            Some(position) => self.text += &position.to_string(),
            None => {
                self.text += &spelling;
                self.names.push(spelling);
            }
        }
    }

    /// An instance of a template is spelt with a memory of its own.
    fn instance(&self, name: &str, arguments: &[TemplateArgument]) -> String {
        let mut inner = Mangler::new(self.source);
        inner.text += "?$";
        inner.name(name);
        for argument in arguments {
            match *argument {
                TemplateArgument::Type(ty) => inner.ty(ty),
                TemplateArgument::Value(value) => {
                    inner.text += "$0";
                    inner.number(value);
                }
            }
        }
        inner.text + "@"
    }

    fn name_or_instance(&mut self, name: &str, arguments: &[TemplateArgument]) {
        match arguments {
            [] => self.name(name),
            _ => self.remembered(self.instance(name, arguments)),
        }
    }

    /// Spells what encloses a name from the innermost outwards, and ends the name.
    fn home(&mut self, home: Home) {
        let types = &self.source.program.types;
        match home {
            Home::Global => self.text.push('@'),
            Home::Namespace(id) => {
                self.name(self.source.names.resolve(types.namespaces[id].name));
                self.home(types.namespaces[id].home);
            }
            Home::Struct(id) => {
                let declared = &types.structs[id];
                let name = declared.name.split('<').next().unwrap_or_default();
                self.name_or_instance(name, &declared.template_arguments);
                self.home(declared.home);
            }
        }
    }

    fn number(&mut self, value: i128) {
        if value < 0 {
            self.text.push('?');
        }
        match value.unsigned_abs() {
            size @ 1..=10 => self.text += &(size - 1).to_string(),
            size => {
                let digits = format!("{size:x}");
                let letter = |digit: char| char::from(b'A' + digit.to_digit(16).unwrap_or(0) as u8);
                self.text.extend(digits.chars().map(letter).chain(['@']));
            }
        }
    }

    /// DXC makes an `out` parameter a reference, unless it is an aggregate.
    fn parameter(&mut self, parameter: &Variable) {
        let qualifier = match parameter.storage {
            Storage::Parameter(Direction::In) if parameter.is_const => Qualifier::Const,
            Storage::Parameter(Direction::In) => Qualifier::None,
            _ => Qualifier::Restrict,
        };
        let form = (parameter.ty, qualifier);
        if let Some(position) = self.parameters.iter().position(|&known| known == form) {
            return self.text += &position.to_string();
        }
        let start = self.text.len();
        match form {
            (Ty::Array(_), _) => self.array(parameter.ty, qualifier),
            (Ty::Struct(_), _) | (_, Qualifier::None | Qualifier::Const) => self.ty(parameter.ty),
            (_, Qualifier::Restrict) => {
                self.text += "AIA";
                self.ty(parameter.ty);
            }
        }
        if self.text.len() > start + 1 && self.parameters.len() < MOST_REMEMBERED {
            self.parameters.push(form);
        }
    }

    fn ty(&mut self, ty: Ty) {
        let types = &self.source.program.types;
        match ty {
            Ty::Numeric(Numeric { kind, shape }) => {
                let scalar = TemplateArgument::Type(Ty::scalar(kind));
                let [rows, columns] =
                    [shape.rows(), shape.columns()].map(|it| TemplateArgument::Value(it.into()));
                match shape {
                    NumericShape::Scalar => self.text += scalar_code(kind),
                    NumericShape::Vector(_) => self.built_in("vector", &[scalar, columns]),
                    NumericShape::Matrix(..) => self.built_in("matrix", &[scalar, rows, columns]),
                }
            }
            Ty::Enum(id) => {
                self.text += "W4";
                self.name(self.source.names.resolve(types.enums[id].name));
                self.home(types.enums[id].home);
            }
            Ty::Struct(id) => {
                self.text.push(if types.structs[id].is_class { 'V' } else { 'U' });
                self.home(Home::Struct(id));
            }
            Ty::Array(_) => self.array(ty, Qualifier::None),
            Ty::Object(id) => self.object(types.objects[id]),
            Ty::Void | Ty::String | Ty::Error => self.text.push('X'),
        }
    }

    fn array(&mut self, ty: Ty, of_elements: Qualifier) {
        let types = &self.source.program.types;
        let arrays = || std::iter::successors(types.array(ty), |it| types.array(it.element));
        self.text.push('Y');
        self.number(arrays().count() as i128);
        arrays().for_each(|array| self.number(array.length.unwrap_or(0).into()));
        self.text += match of_elements {
            Qualifier::None => "",
            Qualifier::Const => "$$CB",
            Qualifier::Restrict => "$$CA",
        };
        self.ty(types.innermost(ty).0);
    }

    fn object(&mut self, object: Object) {
        let element =
            (object.element != Ty::Void).then_some(TemplateArgument::Type(object.element));
        let number = match object.kind {
            ObjectKind::InputPatch | ObjectKind::OutputPatch => Some(object.number),
            _ => object.texture().filter(|it| it.multisampled).map(|_| self.sample_count),
        };
        let number = number.map(|number| TemplateArgument::Value(number.into()));
        let arguments: Vec<_> = element.into_iter().chain(number).collect();
        match object.kind {
            ObjectKind::Hit => {
                self.text.push('V');
                ["HitObject", "dx"].into_iter().for_each(|name| self.name(name));
                self.text.push('@');
            }
            ObjectKind::Node { .. } => self.global_record('U', &object.name(), &arguments),
            _ => self.built_in(&object.name(), &arguments),
        }
    }

    /// Most built-in templates are classes, and the other built-in types are structs.
    fn built_in(&mut self, name: &str, arguments: &[TemplateArgument]) {
        self.global_record(if arguments.is_empty() { 'U' } else { 'V' }, name, arguments);
    }

    fn global_record(&mut self, keyword: char, name: &str, arguments: &[TemplateArgument]) {
        self.text.push(keyword);
        self.name_or_instance(name, arguments);
        self.text.push('@');
    }
}

fn scalar_code(kind: Kind) -> &'static str {
    use Kind::*;
    match kind {
        Bool => "_N",
        Int | LiteralInt => "H",
        Uint => "I",
        Int16 => "F",
        Uint16 => "G",
        Int64 => "_J",
        Uint64 => "_K",
        Float | LiteralFloat => "M",
        Double => "N",
        Half => "$halff@",
        Float16 => "$f16@",
        Min10Float | NativeMin10Float => "$min10f@",
        Min16Float | NativeMin16Float => "$min16f@",
        Min12Int | NativeMin12Int => "$min12i@",
        Min16Int | NativeMin16Int => "$min16i@",
        Min16Uint | NativeMin16Uint => "$min16ui@",
        Int8x4 => "$i8_4pk@",
        Uint8x4 => "$ui8_4pk@",
    }
}
