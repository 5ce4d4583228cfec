//! Builds a syntax tree one instruction at a time. It knows nothing of our IR.

use rustc_hash::FxHashMap;

use crate::tree::{
    Access, Align, Attachment, Attribute, Attributes, BinaryOperator, Block, Call, Cast, Constant,
    ConstantKind, Flags, FloatType, Function, Global, GlobalData, GlobalKind, InlineAssembly,
    Instruction, IntegerPredicate, Interface, Local, LocalData, Metadata, Module, Node, NodeData,
    Opcode, Operation, Struct, Symbol, Type, TypeKind, Value,
};

#[derive(Default)]
pub struct Emitter {
    pub tree: Module,
    /// The function that is being built.
    pub(super) function: Function,
    /// The block that instructions go to.
    pub(super) block: Option<Block>,
    /// The `alloca`s, which will open the entry block.
    pub(super) allocations: Vec<Instruction>,
    /// The `!dbg` that new instructions get.
    pub(super) location: Option<Attachment>,
    globals: FxHashMap<Symbol, Global>,
    nodes: FxHashMap<Vec<Metadata>, Node>,
}

pub(super) fn aligned(bytes: u32) -> Access {
    Access { align: Align::new(bytes.into()), atomicity: None }
}

impl Emitter {
    pub fn void_type(&mut self) -> Type {
        self.tree.types.intern(TypeKind::Void)
    }

    pub fn integer_type(&mut self, bits: u32) -> Type {
        self.tree.types.intern(TypeKind::Integer(bits))
    }

    pub(super) fn array_type(&mut self, element: Type, length: u64) -> Type {
        self.tree.types.intern(TypeKind::Array { length, element })
    }

    pub(super) fn bytes_type(&mut self, count: u64) -> Type {
        let byte = self.integer_type(8);
        self.array_type(byte, count)
    }

    pub(super) fn struct_type(&mut self, fields: &[Type], packed: bool) -> Type {
        self.tree.types.intern(TypeKind::Struct(Struct { fields: fields.into(), packed }))
    }

    pub fn function_type(&mut self, result: Type, parameters: &[Value], variadic: bool) -> Type {
        let parameters = parameters.iter().map(|&parameter| self.type_of(parameter)).collect();
        self.tree.types.intern(TypeKind::Function { result, parameters, variadic })
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.tree.type_of(value, &self.function.locals)
    }

    /// How the name of an overloaded intrinsic spells a type.
    fn mangled(&self, ty: Type) -> String {
        match self.tree.types[ty] {
            TypeKind::Integer(bits) => format!("i{bits}"),
            TypeKind::Float(FloatType::BFloat) => "bf16".into(),
            TypeKind::Float(float) => format!("f{}", float.bits()),
            TypeKind::Pointer { address_space, .. } => format!("p{address_space}"),
            TypeKind::Vector { length, element } => format!("v{length}{}", self.mangled(element)),
            _ => "isVoid".into(),
        }
    }

    pub fn constant(&mut self, ty: Type, kind: ConstantKind) -> Value {
        Value::Constant(self.tree.constant(ty, kind))
    }

    pub fn integer(&mut self, bits: u32, number: i64) -> Value {
        let ty = self.integer_type(bits);
        let spare = 64 - bits;
        self.constant(ty, ConstantKind::Integer((number << spare >> spare).into()))
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.integer(1, truth.into())
    }

    pub(super) fn composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.constant(
            ty,
            ConstantKind::Aggregate(parts.iter().map(|&part| constant_of(part)).collect()),
        )
    }

    /// A constant expression.
    pub fn expression(&mut self, ty: Type, opcode: Opcode, operands: &[Value]) -> Value {
        self.constant(ty, ConstantKind::Expression(Box::new(Operation::new(opcode, operands))))
    }

    /// The result of an instruction that has none.
    pub fn nothing(&mut self) -> Value {
        let void = self.void_type();
        self.constant(void, ConstantKind::Poison)
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        self.tree.symbols.intern(text)
    }

    /// Takes attributes that are one word each.
    pub fn keywords(&mut self, names: &[&str]) -> Vec<Attribute> {
        names
            .iter()
            .map(|name| Attribute::Keyword { name: self.symbol(name), argument: None })
            .collect()
    }

    /// An attribute such as `memory(none)`.
    pub fn keyword_with(&mut self, name: &str, argument: &str) -> Attribute {
        Attribute::Keyword { name: self.symbol(name), argument: Some(self.symbol(argument)) }
    }

    pub fn string_attribute(&mut self, key: &str, value: &str) -> Attribute {
        Attribute::String { key: self.symbol(key), value: Some(self.symbol(value)) }
    }

    /// The attributes of a pointer that stands for an aggregate, such as `byval(%S) align 8`.
    pub fn passed_in_memory(&mut self, name: &str, ty: Type, alignment: u32) -> Vec<Attribute> {
        let typed = Attribute::Typed { name: self.symbol(name), ty };
        [typed].into_iter().chain(Align::new(alignment.into()).map(Attribute::Align)).collect()
    }

    pub fn attributes(&mut self, list: &[Attribute]) -> Option<Attributes> {
        (!list.is_empty()).then(|| self.tree.attributes.intern(list))
    }

    pub fn text_metadata(&mut self, text: &str) -> Metadata {
        Metadata::String(self.symbol(text))
    }

    pub fn number_metadata(&mut self, bits: u32, number: i64) -> Metadata {
        metadata_of(self.integer(bits, number))
    }

    /// Equal tuples share one node.
    pub fn node(&mut self, operands: Vec<Metadata>) -> Node {
        let nodes = &mut self.tree.nodes;
        let make = |operands: &Vec<_>| {
            nodes.push(NodeData { operands: operands.clone(), ..NodeData::default() })
        };
        *self.nodes.entry(operands).or_insert_with_key(make)
    }

    pub fn attachment(&mut self, kind: &str, operands: Vec<Metadata>) -> Attachment {
        Attachment { kind: self.symbol(kind), node: self.node(operands) }
    }

    /// The global of this name. If there is none yet, `declare` describes a new one.
    pub(super) fn global(
        &mut self,
        name: &str,
        declare: impl FnOnce(Option<Symbol>) -> GlobalData,
    ) -> Global {
        let name = self.symbol(name);
        *self.globals.entry(name).or_insert_with(|| self.tree.add_global(declare(Some(name))))
    }

    pub(super) fn address_of(&mut self, global: Global) -> Value {
        let ty = self.tree.types.pointer(self.tree.globals[global].address_space);
        self.constant(ty, ConstantKind::Global(global))
    }

    /// The address of a function, which is declared unless it is known. A definition may follow.
    pub fn declare(&mut self, name: &str, ty: Type, interface: &Interface) -> Value {
        let global = self.global(name, |name| {
            let function = Function { interface: interface.clone(), ..Function::default() };
            GlobalData::new(name, ty, GlobalKind::Function(function))
        });
        self.address_of(global)
    }

    pub fn new_local(&mut self, ty: Type) -> Local {
        self.function.locals.push(LocalData { name: None, ty })
    }

    fn instructions(&mut self) -> &mut Vec<Instruction> {
        &mut self.function.blocks[self.block.expect("a function is being built")].instructions
    }

    /// Adds an instruction, whose type may be `void`.
    pub fn emit(&mut self, ty: Type, opcode: Opcode, flags: Flags, operands: &[Value]) -> Value {
        let result = (self.tree.types[ty] != TypeKind::Void).then(|| self.new_local(ty));
        let operation = Operation { opcode, flags, operands: operands.into() };
        let mut instruction = Instruction::new(result, operation, lanec_source::Span::NONE);
        instruction.attachments.extend(self.location);
        self.instructions().push(instruction);
        result.map_or_else(|| self.nothing(), Value::Local)
    }

    /// Adds an instruction that has no flags.
    pub fn plain(&mut self, ty: Type, opcode: Opcode, operands: &[Value]) -> Value {
        self.emit(ty, opcode, Flags::empty(), operands)
    }

    /// Adds an instruction that has neither flags nor a result.
    pub fn effect(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        let void = self.void_type();
        self.plain(void, opcode, operands)
    }

    /// Adds metadata to the latest instruction.
    pub fn attach(&mut self, kind: &str, operands: Vec<Metadata>) {
        let attachment = self.attachment(kind, operands);
        self.instructions()
            .last_mut()
            .expect("an instruction came first")
            .attachments
            .push(attachment);
    }

    pub fn binary(&mut self, operator: BinaryOperator, left: Value, right: Value) -> Value {
        self.plain(self.type_of(left), Opcode::Binary(operator), &[left, right])
    }

    pub(super) fn is_unequal(&mut self, left: Value, right: Value) -> Value {
        let length = self.tree.types.vector_length(self.type_of(left));
        let truth = self.integer_type(1);
        let ty = self.tree.types.vector_or_scalar(length, truth);
        self.plain(ty, Opcode::IntegerCompare(IntegerPredicate::Ne), &[left, right])
    }

    /// A value that already has the type needs no instruction.
    pub fn cast(&mut self, cast: Cast, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.plain(ty, Opcode::Cast(cast), &[value]) }
    }

    /// Truncates integers, or extends them with their signs.
    pub(super) fn resize(&mut self, value: Value, ty: Type) -> Value {
        let is_narrower = self.tree.types.bits(ty) < self.tree.types.bits(self.type_of(value));
        self.cast(if is_narrower { Cast::Trunc } else { Cast::SExt }, value, ty)
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.plain(self.type_of(yes), Opcode::Select, &[condition, yes, no])
    }

    pub(super) fn extract_value(&mut self, ty: Type, whole: Value, path: &[u32]) -> Value {
        self.plain(ty, Opcode::ExtractValue(path.into()), &[whole])
    }

    /// Moves a pointer by `count` times `unit` bytes.
    pub fn offset(&mut self, base: Value, unit: u64, count: Value, flags: Flags) -> Value {
        let unit = if unit == 1 { self.integer_type(8) } else { self.bytes_type(unit) };
        self.emit(self.type_of(base), Opcode::GetElementPointer(unit), flags, &[base, count])
    }

    pub fn load(&mut self, ty: Type, address: Value, alignment: u32) -> Value {
        self.plain(ty, Opcode::Load(aligned(alignment)), &[address])
    }

    /// Makes room in the function's frame, and gives a pointer of type `pointer` to it.
    pub fn allocate(&mut self, ty: Type, alignment: u32, pointer: Type) -> Value {
        let location = self.location.take();
        let address =
            self.plain(pointer, Opcode::Alloca { ty, align: aligned(alignment).align }, &[]);
        self.location = location;
        let instruction = self.instructions().pop();
        self.allocations.extend(instruction);
        address
    }

    /// Calls a function of the given type. The call repeats all of `interface`.
    pub fn call(
        &mut self,
        callee: Value,
        function_type: Type,
        interface: Interface,
        flags: Flags,
        arguments: &[Value],
    ) -> Value {
        let TypeKind::Function { result, .. } = self.tree.types[function_type] else {
            unreachable!("a callee has a function type")
        };
        let call = Call {
            function_type,
            tail: None,
            interface,
            bundles: Vec::new(),
            jump: None,
            forwards_arguments: false,
        };
        self.emit(result, Opcode::Call(Box::new(call)), flags, &[&[callee], arguments].concat())
    }

    /// Declares a function by the types of its arguments, and calls it. If `fixed` is given, only
    /// so many of the arguments are parameters, and the function is variadic.
    pub fn call_named(
        &mut self,
        name: &str,
        result: Type,
        interface: Interface,
        fixed: Option<usize>,
        arguments: &[Value],
    ) -> Value {
        let parameters = &arguments[..fixed.unwrap_or(arguments.len())];
        let ty = self.function_type(result, parameters, fixed.is_some());
        let callee = self.declare(name, ty, &interface);
        self.call(
            callee,
            ty,
            Interface { function_attributes: None, ..interface },
            Flags::empty(),
            arguments,
        )
    }

    /// Calls `llvm.NAME`. A part `$r` of the name stands for the result's type, and `$0` for that
    /// of the first argument: <https://llvm.org/docs/LangRef.html#intrinsic-functions>.
    pub fn intrinsic(
        &mut self,
        name: &str,
        result: Type,
        flags: Flags,
        arguments: &[Value],
    ) -> Value {
        let parts =
            name.split('.').map(|part| match part.strip_prefix('$').map(str::parse::<usize>) {
                Some(Ok(position)) => self.mangled(self.type_of(arguments[position])),
                Some(Err(_)) => self.mangled(result),
                None => part.into(),
            });
        let name = parts.fold(String::from("llvm"), |name, part| name + "." + &part);
        let ty = self.function_type(result, arguments, false);
        let callee = self.declare(&name, ty, &Interface::default());
        self.call(callee, ty, Interface::default(), flags, arguments)
    }

    /// Gives attributes to the first arguments of the latest instruction, which is a call.
    pub(super) fn describe_arguments(&mut self, lists: &[&[Attribute]]) {
        let lists = lists.iter().map(|list| self.attributes(list)).collect();
        if let Some(Opcode::Call(call)) =
            self.instructions().last_mut().map(|it| &mut it.operation.opcode)
        {
            call.interface.parameter_attributes = lists;
        }
    }

    pub(super) fn assembly(
        &mut self,
        assembly: InlineAssembly,
        result: Type,
        attributes: &[Attribute],
        arguments: &[Value],
    ) -> Value {
        let pointer = self.tree.types.pointer(0);
        let callee = self.constant(pointer, ConstantKind::InlineAssembly(assembly));
        let ty = self.function_type(result, arguments, false);
        let interface =
            Interface { function_attributes: self.attributes(attributes), ..Interface::default() };
        self.call(callee, ty, interface, Flags::empty(), arguments)
    }
}

pub(super) fn constant_of(value: Value) -> Constant {
    match value {
        Value::Constant(constant) => constant,
        Value::Local(_) => unreachable!("a constant is made only of constants"),
    }
}

pub fn metadata_of(constant: Value) -> Metadata {
    Metadata::Constant(constant_of(constant))
}
