//! The part of writing SPIR-V that its flavours share. Words go straight into the section where
//! they belong, and types, constants and capabilities are declared when first asked for.

/// Writes an instruction of the current block that has a result, and gives that. The operands may
/// use the writer.
macro_rules! value {
    ($writer:expr, $op:ident, $ty:expr $(, $operand:expr)*) => {{
let ty = $ty;
let operands = [$($operand),*];
        $writer.value(spirv::Op::$op, ty, &operands)
    }};
}

/// Writes an instruction of the current block that has no result.
macro_rules! effect {
    ($writer:expr, $op:ident $(, $operand:expr)*) => {{
        let operands = [$($operand),*];
        $writer.effect(spirv::Op::$op, &operands)
    }};
}

mod arithmetic;
mod atomics;
mod blocks;
mod capabilities;
mod constants;

mod sections;
mod types;

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{Function, Module, Type, Value};
use lanec_source::{DebugSources, Diagnostic, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op, StorageClass};

pub(crate) use self::blocks::Goal;
pub(crate) use self::capabilities::Version;
pub(crate) use self::constants::{Word, literal};
pub(crate) use self::sections::{Section, Sections};
pub(crate) use self::types::Numbers;

/// 0 stands for none.
pub(crate) type Id = u32;
pub(crate) type Words = SmallVec<[u32; 8]>;

/// Cuts a text into pieces that each fit an instruction. A zero would end one, so it becomes a space.
pub(crate) fn pieces_of_text(mut text: &str) -> impl Iterator<Item = String> {
    const MOST_BYTES: usize = 4 * 0xfff0;
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(MOST_BYTES));
        (!piece.is_empty()).then(|| piece.replace('\0', " "))
    })
}

/// What differs between shaders and kernels.
pub(crate) trait Flavour<'m>: Sized {
    /// The type of a pointer or a handle.
    fn reference_type(writer: &mut Writer<'m, Self>, ty: Type) -> Id;

    /// Any other type that the flavour declares in its own way.
    fn own_type(_writer: &mut Writer<'m, Self>, _ty: Type) -> Option<Id> {
        None
    }

    /// A constant or an address that the flavour declares in its own way.
    fn own_constant(_writer: &mut Writer<'m, Self>, _value: Value) -> Option<Id> {
        None
    }
}

pub(crate) struct Writer<'m, F> {
    pub(crate) module: &'m Module,
    /// The function being written.
    pub(crate) function: &'m Function,
    pub(crate) flavour: F,
    pub(crate) version: Version,
    pub(crate) sections: Sections,
    /// Where an error would be reported now.
    pub(crate) span: Span,
    /// `None` allows all.
    pub(crate) allowed_extensions: Option<&'m [String]>,
    /// Asks for `OpLine`.
    pub(crate) lines: Option<&'m DebugSources<'m>>,

    errors: Vec<Diagnostic>,
    next_id: Id,
    capabilities: Vec<Capability>,
    extensions: Vec<&'m str>,
    imports: Vec<(&'m str, Id)>,
    strings: FxHashMap<String, Id>,
    declared: FxHashMap<Words, Id>,
    types: SecondaryMap<Type, Id>,
    pub(crate) values: Vec<Id>,
    /// The current function's variables, which must come before its `code`.
    pub(crate) locals: Section,
    pub(crate) code: Section,
    /// The block being written, or 0 after a terminator.
    pub(crate) block: Id,
    pub(crate) last_line: Option<(Id, u32)>,
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    pub(crate) fn new(
        module: &'m Module,
        first: &'m Function,
        version: Version,
        flavour: F,
    ) -> Self {
        Writer {
            module,
            function: first,
            flavour,
            version,
            sections: Sections::default(),
            span: Span::NONE,
            allowed_extensions: None,
            lines: None,

            errors: Vec::new(),
            next_id: 1,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            imports: Vec::new(),
            strings: FxHashMap::default(),
            declared: FxHashMap::with_capacity_and_hasher(96, Default::default()),
            types: SecondaryMap::new(),
            values: Vec::new(),
            locals: Section::default(),
            code: Section::default(),
            block: 0,
            last_line: None,
        }
    }

    pub(crate) fn finish(self) -> Result<Vec<u32>, Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let too_long = || {
            vec![Diagnostic::limit(
                self.function.span,
                "a constant or a switch is too large for SPIR-V",
            )]
        };
        self.sections.join(self.version, self.next_id).ok_or_else(too_long)
    }

    pub(crate) fn new_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Writing goes on after an error, to find others. Each message is given once.
    pub(crate) fn report(&mut self, error: Diagnostic) -> Id {
        if self.errors.iter().all(|known| known.message != error.message) {
            self.errors.push(error);
        }
        0
    }

    pub(crate) fn error(&mut self, message: impl Into<String>) -> Id {
        self.report(Diagnostic::error(self.span, message))
    }

    pub(crate) fn unsupported(&mut self, what: impl std::fmt::Display) -> Id {
        self.report(Diagnostic::unsupported(self.span, what))
    }

    pub(crate) fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.code.push_parts(op, &[ty, id], operands);
        id
    }

    pub(crate) fn effect(&mut self, op: Op, operands: &[u32]) -> Id {
        self.code.push(op, operands);
        0
    }

    /// Calls a function of an extended instruction set.
    pub(crate) fn extended(&mut self, set: &'m str, number: u32, ty: Id, operands: &[Id]) -> Id {
        let set_id = self.import(set);
        let id = self.new_id();
        self.code.push_parts(Op::ExtInst, &[ty, id, set_id, number], operands);
        id
    }

    pub(crate) fn import(&mut self, set: &'m str) -> Id {
        let known = self.imports.iter().find(|import| import.0 == set).map(|import| import.1);
        known.unwrap_or_else(|| {
            let id = self.new_id();
            self.sections.imports.push_text(Op::ExtInstImport, &[id], set, &[]);
            self.imports.push((set, id));
            id
        })
    }

    pub(crate) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.sections.decorations.push_parts(Op::Decorate, &[id, decoration as u32], operands);
    }

    pub(crate) fn decorate_member(
        &mut self,
        id: Id,
        member: u32,
        decoration: Decoration,
        operands: &[u32],
    ) {
        self.sections.decorations.push_parts(
            Op::MemberDecorate,
            &[id, member, decoration as u32],
            operands,
        );
    }

    pub(crate) fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.sections.names.push_text(Op::Name, &[id], name, &[]);
        }
    }

    pub(crate) fn string(&mut self, text: &str) -> Id {
        self.strings.get(text).copied().unwrap_or_else(|| {
            let id = self.distinct_string(text);
            self.strings.insert(text.into(), id);
            id
        })
    }

    pub(crate) fn distinct_string(&mut self, text: &str) -> Id {
        let id = self.new_id();
        self.sections.sources.push_text(Op::String, &[id], text, &[]);
        id
    }

    /// The result of an instruction that has been written, or a constant.
    pub(crate) fn id(&mut self, value: Value) -> Id {
        if self.values[value.index()] == 0 {
            self.values[value.index()] =
                F::own_constant(self, value).unwrap_or_else(|| self.floating(value));
        }
        self.values[value.index()]
    }

    pub(crate) fn ids(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.id(value)).collect()
    }

    pub(crate) fn operand(&mut self, instruction: Value, index: usize) -> Id {
        self.id(self.function.operands(instruction)[index])
    }

    pub(crate) fn result_type(&mut self, instruction: Value) -> Id {
        self.ty(self.function[instruction].ty)
    }

    /// Writes the SPIR-V instruction that has the same operands and result as one of the IR.
    pub(crate) fn as_is(&mut self, op: Op, instruction: Value) -> Id {
        let operands = self.ids(self.function.operands(instruction));
        match self.function[instruction].ty {
            Type::VOID => self.effect(op, &operands),
            ty => {
                let ty = self.ty(ty);
                self.value(op, ty, &operands)
            }
        }
    }

    pub(crate) fn new_variable(
        &mut self,
        class: StorageClass,
        pointee: Id,
        initializer: Option<Id>,
        name: &str,
    ) -> Id {
        let pointer = self.pointer_type(class, pointee);
        let id = self.new_id();
        self.sections.declarations.push_parts(
            Op::Variable,
            &[pointer, id, class as u32],
            initializer.as_slice(),
        );
        self.name(id, name);
        id
    }

    pub(crate) fn local(&mut self, pointee: Id) -> Id {
        let class = StorageClass::Function;
        let pointer = self.pointer_type(class, pointee);
        let id = self.new_id();
        self.locals.push(Op::Variable, &[pointer, id, class as u32]);
        id
    }

    pub(crate) fn begin_function(&mut self, function: &'m Function) {
        self.function = function;
        self.values.clear();
        self.values.resize(function.instructions.len(), 0);
        self.code.reserve(5 * function.instructions.len());
    }

    /// Errors and line information now name this instruction.
    pub(crate) fn move_to(&mut self, instruction: Value) {
        self.span = self.function.span_of(instruction);
        let Some(sources) = self.lines else { return };
        let Some(position) = sources.position(self.span) else { return };
        let file = self.string(&sources.files[position.file].path);
        if self.last_line.replace((file, position.line)) != self.last_line {
            self.code.push(Op::Line, &[file, position.line, position.column]);
        }
    }
}
