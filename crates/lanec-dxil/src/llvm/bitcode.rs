//! Writes a module as the bitcode of LLVM 3.7.

use super::bitstream::Field::{Array, Fixed, Literal, Variable};
use super::bitstream::{Abbreviation, Bitstream};
use super::codes::{
    ALLOCA_HAS_TYPE, CALL_HAS_TYPE, attribute, block, code, constant, item, metadata, symbol,
    type_code,
};
use super::debug_records::DebugWriter;
use super::{
    Attachment, Attributes, Body, Constant, Kind, Metadata, Module, TRIPLE, Ty, Type, Val,
};

const FAST_MATH: u32 = 0x1f;
const SEQUENTIALLY_CONSISTENT: u64 = 6;
const INTERNAL: u64 = 3;
const ACROSS_THREADS: u64 = 1;

struct Writer<'m> {
    module: &'m Module,
    stream: Bitstream,
    /// The value number of each constant that is used.
    numbers: Vec<u32>,
    /// The used constants in the order of their numbers: variables, functions, and the rest.
    constants: Vec<&'m (Ty, Constant)>,
    /// Each set of attributes that some function has.
    attributes: Vec<Attributes>,
    record: Vec<u64>,
    type_width: u32,
}

pub(crate) fn write(module: &Module) -> Vec<u8> {
    let is_used = module.used_constants();
    let mut order: Vec<usize> = (0..is_used.len()).filter(|&index| is_used[index]).collect();
    // Numbers of one type go together, and before the aggregates that hold them.
    order.sort_by_key(|&index| match module.constants[index] {
        (_, Constant::Variable(_)) => (0, 0),
        (_, Constant::Function(_)) => (1, 0),
        (ty, Constant::Number(_) | Constant::Undefined | Constant::Unspecified) => (2, ty.0),
        _ => (3, 0),
    });
    let mut numbers = vec![0; is_used.len()];
    (0..).zip(&order).for_each(|(number, &index)| numbers[index] = number);
    let constants = order.iter().map(|&index| &module.constants[index]).collect();
    let type_width = module.types.len().ilog2() + 1;
    let mut attributes = Vec::new();
    for each in module.functions.iter().filter_map(|function| function.attributes) {
        if !attributes.contains(&each) {
            attributes.push(each);
        }
    }
    let mut writer = Writer {
        attributes,
        module,
        stream: Bitstream::new(),
        numbers,
        constants,
        record: Vec::new(),
        type_width,
    };

    writer.stream.begin_block(block::MODULE, 3);
    writer.stream.record(item::VERSION, &[1]);
    writer.attributes();
    writer.types();
    writer.globals();
    writer.constants();
    writer.metadata();
    writer.symbols();
    for index in order {
        if let Constant::Function(function) = module.constants[index].1 {
            module.functions[function].body.iter().for_each(|body| writer.body(body));
        }
    }
    writer.stream.end_block();
    writer.stream.finish()
}

fn characters(text: &str) -> impl Iterator<Item = u64> {
    text.bytes().map(u64::from)
}

fn signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

/// The operands of a group of attributes.
fn spell(attributes: Attributes) -> Vec<u64> {
    use attribute::{NO_DUPLICATE, NO_INLINE, NO_RETURN, NO_UNWIND, READ_NONE, READ_ONLY};
    let extra = match attributes {
        Attributes::NoUnwind => None,
        Attributes::ReadNone => Some(READ_NONE),
        Attributes::ReadOnly => Some(READ_ONLY),
        Attributes::NoDuplicate => Some(NO_DUPLICATE),
        Attributes::NoReturn => Some(NO_RETURN),
        Attributes::NoInline => Some(NO_INLINE),
        Attributes::OfEntry { includes_helpers, denormals } => {
            let text = |kind: u32, strings: &[&str]| -> Vec<u64> {
                [kind.into()]
                    .into_iter()
                    .chain(strings.iter().flat_map(|it| characters(it).chain([0])))
                    .collect()
            };
            let denormals =
                denormals.map(|mode| text(attribute::TEXT_WITH_VALUE, &["fp32-denorm-mode", mode]));
            let helpers =
                includes_helpers.then(|| text(attribute::TEXT, &["waveops-include-helper-lanes"]));
            return denormals.into_iter().chain(helpers).flatten().collect();
        }
    };
    extra
        .into_iter()
        .chain([NO_UNWIND])
        .flat_map(|key| [attribute::KEY.into(), key.into()])
        .collect()
}

impl Writer<'_> {
    fn plain(&mut self, code: u32, values: impl IntoIterator<Item = u64>) {
        self.record.clear();
        self.record.extend(values);
        self.stream.record(code, &self.record);
    }

    fn packed(&mut self, abbreviation: &Abbreviation, values: impl IntoIterator<Item = u64>) {
        self.record.clear();
        self.record.extend(values);
        self.stream.packed(abbreviation, &self.record);
    }

    fn number(&self, constant: Val) -> u64 {
        self.numbers[constant.index()].into()
    }

    fn alignment(&self, ty: Ty) -> u64 {
        u64::from(self.module.size_and_alignment(ty).1.ilog2()) + 1
    }

    /// Writes one list of one group for each set of attributes.
    fn attributes(&mut self) {
        self.stream.begin_block(block::ATTRIBUTE_GROUPS, 3);
        for (id, attributes) in (1..).zip(self.attributes.clone()) {
            self.plain(
                attribute::GROUP,
                [id, u32::MAX.into()].into_iter().chain(spell(attributes)),
            );
        }
        self.stream.end_block();
        self.stream.begin_block(block::ATTRIBUTE_LISTS, 3);
        (1..=self.attributes.len() as u64)
            .for_each(|id| self.stream.record(attribute::LIST, &[id]));
        self.stream.end_block();
    }

    fn types(&mut self) {
        self.stream.begin_block(block::TYPES, 3);
        let name = self.stream.abbreviate(&[Literal(type_code::NAME), Array, Fixed(8)]);
        let [named_struct, function] = [type_code::NAMED_STRUCT, type_code::FUNCTION].map(|code| {
            self.stream.abbreviate(&[Literal(code), Fixed(1), Array, Fixed(self.type_width)])
        });
        self.stream.record(type_code::COUNT, &[self.module.types.len() as u64]);
        fn list(parts: &[Ty]) -> impl Iterator<Item = u64> {
            std::iter::once(0).chain(parts.iter().map(|part| part.0.into()))
        }
        for ty in &self.module.types {
            match *ty {
                Type::Metadata => self.plain(type_code::METADATA, []),
                Type::Void => self.plain(type_code::VOID, []),
                Type::Int(bits) => self.plain(type_code::INTEGER, [bits.into()]),
                Type::Float(16) => self.plain(type_code::HALF, []),
                Type::Float(32) => self.plain(type_code::FLOAT, []),
                Type::Float(_) => self.plain(type_code::DOUBLE, []),
                Type::Pointer(part, space) => {
                    self.plain(type_code::POINTER, [part.0.into(), space.into()])
                }
                Type::Array(part, count) => {
                    self.plain(type_code::ARRAY, [count.into(), part.0.into()])
                }
                Type::Vector(part, count) => {
                    self.plain(type_code::VECTOR, [count.into(), part.0.into()])
                }
                Type::Struct(ref text, ref parts) if text.is_empty() => {
                    self.plain(type_code::LITERAL_STRUCT, list(parts));
                }
                Type::Struct(ref text, ref parts) => {
                    self.packed(&name, characters(text));
                    self.packed(&named_struct, list(parts));
                }
                Type::Function(ref parts) => self.packed(&function, list(parts)),
            }
        }
        self.stream.end_block();
    }

    fn globals(&mut self) {
        self.plain(item::TRIPLE, characters(TRIPLE));
        self.plain(item::DATA_LAYOUT, characters(self.module.data_layout()));
        for position in 0..self.constants.len() {
            match self.constants[position].1 {
                Constant::Variable(index) => {
                    let variable = &self.module.variables[index];
                    let traits =
                        u64::from(variable.space << 2 | 2 | u32::from(variable.is_constant));
                    let initializer =
                        variable.initializer.map_or(0, |value| self.number(value) + 1);
                    let linkage = if variable.is_internal { INTERNAL } else { 0 };
                    let alignment = self.alignment(variable.ty);
                    self.plain(
                        item::VARIABLE,
                        [variable.ty.0.into(), traits, initializer, linkage, alignment, 0],
                    );
                }
                Constant::Function(index) => {
                    let function = &self.module.functions[index];
                    let is_declaration = function.body.is_none();
                    let attributes = self
                        .attributes
                        .iter()
                        .position(|&it| Some(it) == function.attributes)
                        .map_or(0, |position| position as u64 + 1);
                    let linkage = if function.is_internal { INTERNAL } else { 0 };
                    let start =
                        [function.ty.0.into(), 0, is_declaration.into(), linkage, attributes];
                    self.plain(item::FUNCTION, start.into_iter().chain([0; 10]));
                }
                _ => break,
            }
        }
    }

    fn constants(&mut self) {
        self.stream.begin_block(block::CONSTANTS, 3);
        let integer = self.stream.abbreviate(&[Literal(constant::INTEGER), Variable(8)]);
        let float = self.stream.abbreviate(&[Literal(constant::FLOAT), Fixed(32)]);
        let mut current_type = None;
        for position in 0..self.constants.len() {
            let &(ty, ref constant) = self.constants[position];
            if matches!(constant, Constant::Variable(_) | Constant::Function(_)) {
                continue;
            }
            if current_type.replace(ty) != Some(ty) {
                self.plain(constant::SET_TYPE, [ty.0.into()]);
            }
            match *constant {
                Constant::Number(0) | Constant::Unspecified => self.plain(constant::NULL, []),
                Constant::Number(bits) if ty == Ty::F32 => self.packed(&float, [bits]),
                Constant::Number(bits) if ty.is_float() => self.plain(constant::FLOAT, [bits]),
                Constant::Number(bits) => {
                    let unused = 64 - ty.bits();
                    self.packed(&integer, [signed((bits << unused) as i64 >> unused)]);
                }
                Constant::Aggregate(ref parts) => {
                    let parts: Vec<u64> = parts.iter().map(|&part| self.number(part)).collect();
                    self.stream.record(constant::AGGREGATE, &parts);
                }
                Constant::Data(ref numbers) => self.stream.record(constant::DATA, numbers),
                Constant::Bitcast(source) => {
                    let source_type = self.module.constants[source.index()].0;
                    self.plain(
                        constant::CAST,
                        [super::Cast::Bitcast.code(), source_type.0.into(), self.number(source)],
                    );
                }
                _ => self.plain(constant::UNDEFINED, []),
            }
        }
        self.stream.end_block();
    }

    fn metadata(&mut self) {
        self.stream.begin_block(block::METADATA, 3);
        let [string, name] = [metadata::STRING, metadata::NAME]
            .map(|code| self.stream.abbreviate(&[Literal(code), Array, Fixed(8)]));
        let value = self.stream.abbreviate(&[
            Literal(metadata::VALUE),
            Fixed(self.type_width),
            Variable(8),
        ]);
        let node_width = (self.module.metadata.len() + 1).ilog2() + 1;
        let node = self.stream.abbreviate(&[Literal(metadata::NODE), Array, Fixed(node_width)]);
        for piece in &self.module.metadata {
            match piece {
                Metadata::String(text) => self.stream.text(&string, text),
                Metadata::Debug { code, fields, .. } => self.stream.record(*code, fields),
                &Metadata::Value(constant) => {
                    self.packed(
                        &value,
                        [self.module.constants[constant.index()].0.0.into(), self.number(constant)],
                    );
                }
                Metadata::Node(parts) => self.packed(&node, parts.iter().map(|part| part.0.into())),
                Metadata::Distinct(parts) => {
                    self.plain(metadata::DISTINCT, parts.iter().map(|part| part.0.into()))
                }
            }
        }
        for (text, nodes) in &self.module.named_metadata {
            self.packed(&name, characters(text));
            self.plain(metadata::NAMED, nodes.iter().map(|node| u64::from(node.0) - 1));
        }
        self.stream.end_block();

        self.stream.begin_block(block::METADATA, 3);
        let has_debug_info = self.module.types.contains(&Type::Metadata);
        let is_needed = |kind: u64| has_debug_info || kind != Attachment::VariableLayout.code();
        for (kind, name) in (0..).zip(Attachment::NAMES).filter(|named| is_needed(named.0)) {
            self.plain(metadata::KIND, [kind].into_iter().chain(characters(name)));
        }
        self.stream.end_block();
    }

    fn symbols(&mut self) {
        self.stream.begin_block(block::SYMBOLS, 3);
        let entry = self.stream.abbreviate(&[Literal(symbol::ENTRY), Variable(8), Array, Fixed(8)]);
        for position in 0..self.constants.len() {
            let name = match self.constants[position].1 {
                Constant::Variable(index) => &self.module.variables[index].name,
                Constant::Function(index) => &self.module.functions[index].name,
                _ => break,
            };
            self.packed(&entry, [position as u64].into_iter().chain(characters(name)));
        }
        self.stream.end_block();
    }

    fn body(&mut self, body: &Body) {
        let module = self.module;
        let numbering = body.numbering(self.constants.len() as u32);
        let numbers = std::mem::take(&mut self.numbers);
        self.stream.begin_block(block::FUNCTION, 4 + u32::from(body.debug.is_some()));
        let near = Variable(6);
        let far = Variable(7);
        let type_id = Fixed(self.type_width);
        let mut define =
            |code, fields: &[_]| self.stream.abbreviate(&[&[Literal(code)], fields].concat());
        let binary = define(code::BINARY, &[near, near, Fixed(4)]);
        let fast_binary = define(code::BINARY, &[near, near, Fixed(3), Literal(FAST_MATH)]);
        let cast = define(code::CAST, &[near, Fixed(4), Fixed(4)]);
        let compare = define(code::COMPARE, &[near, near, Fixed(6)]);
        let select = define(code::SELECT, &[near, near, near]);
        let extract = define(code::EXTRACT, &[Variable(4), Fixed(3)]);
        let call = define(code::CALL, &[Literal(0), Literal(CALL_HAS_TYPE), type_id, Array, far]);
        let element_pointer = define(code::ELEMENT_POINTER, &[Literal(1), type_id, Array, far]);
        let load = define(code::LOAD, &[near, type_id, Fixed(3), Literal(0)]);
        let store = define(code::STORE, &[near, near, Fixed(3), Literal(0)]);
        let phi = define(code::PHI, &[type_id, Array, near]);
        self.stream.record(code::BLOCK_COUNT, &[numbering.block_count.into()]);

        let type_of = |value: Val| module.type_of(body, value);
        let pointee = |pointer: Ty| u64::from(module.part(pointer, 0).0);
        let absolute = |value: Val| if value.is_constant() { &numbers } else { &numbering.values }[value.index()];
        let mut attachments = Vec::new();
        let mut debug = DebugWriter::start(&mut self.stream, module, body, &absolute);
        let mut written = 0;
        for (position, &value) in body.order.iter().enumerate() {
            if matches!(body.instruction(value).kind, Kind::Argument | Kind::Label) {
                continue;
            }
            if let Some(debug) = &mut debug {
                debug.calls_before(
                    &mut self.stream,
                    position,
                    &absolute,
                    &mut written,
                    &mut attachments,
                );
            }
            let instruction = body.instruction(value);
            let operands = body.operands(value);
            let here = absolute(value);
            let operand = |&operand: &Val| match operand.is_block() {
                true => u64::from(numbering.blocks[operand.index()]),
                false => u64::from(here - absolute(operand)),
            };
            let at = |index| operand(&operands[index]);
            let all = operands.iter().map(operand);
            let ty = instruction.ty;
            match instruction.kind {
                Kind::Argument | Kind::Label => {}
                Kind::Binary { op, is_fast: false } => {
                    self.stream.packed(&binary, &[at(0), at(1), op.code()])
                }
                Kind::Binary { op, .. } => {
                    self.stream.packed(&fast_binary, &[at(0), at(1), op.code(), 0])
                }
                Kind::Cast(op) if ty <= Ty::F64 => {
                    self.stream.packed(&cast, &[at(0), ty.0.into(), op.code()])
                }
                Kind::Cast(op) => self.plain(code::CAST, [at(0), ty.0.into(), op.code()]),
                Kind::Compare(predicate) => {
                    self.stream.packed(&compare, &[at(0), at(1), predicate.code()])
                }
                Kind::Select => self.stream.packed(&select, &[at(1), at(2), at(0)]),
                Kind::Extract(index) => self.stream.packed(&extract, &[at(0), index.into()]),
                Kind::ExtractComponent => self.plain(code::EXTRACT_ELEMENT, all),
                Kind::InsertComponent => self.plain(code::INSERT_ELEMENT, all),
                Kind::Shuffle => self.plain(code::SHUFFLE, all),
                Kind::Call { .. } | Kind::CallRoutine => {
                    self.packed(&call, [0, 0, pointee(type_of(operands[0]))].into_iter().chain(all))
                }
                Kind::Phi => {
                    let distance = |value| signed(i64::from(here) - i64::from(absolute(value)));
                    let pairs =
                        operands.chunks(2).flat_map(|pair| [distance(pair[0]), operand(&pair[1])]);
                    self.packed(&phi, [ty.0.into()].into_iter().chain(pairs));
                }
                Kind::Alloca => {
                    let alignment = self.alignment(module.part(ty, 0)) | ALLOCA_HAS_TYPE;
                    self.plain(
                        code::ALLOCA,
                        [pointee(ty), Ty::I32.0.into(), absolute(operands[0]).into(), alignment],
                    );
                }
                Kind::ElementPointer => {
                    self.packed(
                        &element_pointer,
                        [1, pointee(type_of(operands[0]))].into_iter().chain(all),
                    );
                }
                Kind::Load => self.packed(&load, [at(0), ty.0.into(), self.alignment(ty), 0]),
                Kind::Store => {
                    self.packed(&store, [at(0), at(1), self.alignment(type_of(operands[1])), 0])
                }
                Kind::Update(op) => {
                    self.plain(
                        code::UPDATE,
                        all.chain([op.code(), 0, SEQUENTIALLY_CONSISTENT, ACROSS_THREADS]),
                    );
                }
                Kind::CompareExchange => {
                    let ordering =
                        [0, SEQUENTIALLY_CONSISTENT, ACROSS_THREADS, SEQUENTIALLY_CONSISTENT, 0];
                    self.plain(code::COMPARE_EXCHANGE, all.chain(ordering));
                }
                Kind::Branch => self.plain(code::BRANCH, all),
                Kind::Switch => {
                    let cases = operands[2..]
                        .chunks(2)
                        .flat_map(|pair| [absolute(pair[0]).into(), operand(&pair[1])]);
                    self.plain(
                        code::SWITCH,
                        [type_of(operands[0]).0.into(), at(0), at(1)].into_iter().chain(cases),
                    );
                }
                Kind::Return => self.plain(code::RETURN, all),
                Kind::Unreachable => self.plain(code::UNREACHABLE, []),
            }
            attachments.extend(
                body.attachment(value)
                    .map(|(kind, node)| [written, kind.code(), (node.0 - 1).into()]),
            );
            written += 1;
            if let Some(debug) = &mut debug {
                debug.locate_instruction(&mut self.stream, position);
            }
        }
        if !attachments.is_empty() {
            self.stream.begin_block(block::ATTACHMENTS, 3);
            attachments
                .iter()
                .for_each(|attachment| self.stream.record(metadata::ATTACHMENT, attachment));
            self.stream.end_block();
        }
        self.stream.end_block();
        self.numbers = numbers;
    }
}
