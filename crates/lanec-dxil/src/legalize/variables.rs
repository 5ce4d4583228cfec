//! Local, private and groupshared variables, which DXIL wants as flat arrays of scalars.
//!
//! A variable has one such array, a column, for each scalar or vector among its structs' members:
//! `struct { float3 a; bool b[2]; } v[5]` becomes `[15 x float]` and `[10 x i32]`.

use lanec_ir::{
    Builder, Constant, Copier, Global, GlobalData, GlobalKind, Held, Member, Op, Operation, Record,
    Type, TypeData, Types, Value, Values, VariablePart,
};
use lanec_source::Diagnostic;

use super::addresses::{Chain, Index, Offset, Step};
use super::{MOST_SCALARS, MemoryLowering, atomic_at};

/// A part of a variable.
#[derive(Clone, Copy)]
struct Cursor {
    /// The first of the part's columns.
    column: usize,
    index: Offset,
    /// How many parts like this one the variable has.
    length: u32,
}

impl Cursor {
    fn enter(self, builder: &mut Builder, step: Step) -> Cursor {
        let types = &builder.module.types;
        if let (TypeData::Struct(fields), Index::Constant(member)) =
            (&types[step.through], step.index)
        {
            let earlier = column_count(types, &fields.members[..member as usize]);
            return Cursor { column: self.column + earlier, ..self };
        }
        let count = types.part_count(step.through).unwrap_or(1);
        let index = self.index.scale(builder, count).advance(builder, step.index, 1);
        Cursor { index, length: self.length.saturating_mul(count), ..self }
    }

    fn part(self, builder: &mut Builder, whole: Type, position: u32) -> (Cursor, Type) {
        let inner = self.enter(builder, Step { through: whole, index: Index::Constant(position) });
        (inner, builder.module.types.part(whole, position).unwrap_or_default())
    }
}

fn column_count(types: &Types, members: &[Member]) -> usize {
    let count = |mut ty: Type| loop {
        match &types[ty] {
            TypeData::Array(array) => ty = array.element,
            TypeData::Struct(fields) => break column_count(types, &fields.members),
            _ => break 1,
        }
    };
    members.iter().map(|member| count(member.ty)).sum()
}

/// Memory holds a boolean in 32 bits.
fn stored(scalar: Type) -> Type {
    if scalar == Type::BOOL { Type::I32 } else { scalar }
}

/// Adds the stored scalar and the length of each column, for `copies` values of a type.
fn list_columns(types: &Types, ty: Type, copies: u32, columns: &mut Vec<(Type, u32)>) {
    match (&types[ty], types.part(ty, 0)) {
        (TypeData::Struct(fields), _) => {
            fields
                .members
                .iter()
                .for_each(|member| list_columns(types, member.ty, copies, columns));
        }
        (_, Some(part)) => list_columns(
            types,
            part,
            copies.saturating_mul(types.part_count(ty).unwrap_or(0)),
            columns,
        ),
        _ => columns.push((stored(ty), copies)),
    }
}

/// Adds the name that DXC gives to each column of a library's groupshared variable, so that its
/// linker joins them, and whether the column is an array at all.
fn name_columns(
    types: &Types,
    ty: Type,
    name: String,
    dimensions: u32,
    names: &mut Vec<(String, bool)>,
) {
    match &types[ty] {
        TypeData::Struct(fields) => {
            for (index, member) in fields.members.iter().enumerate() {
                name_columns(types, member.ty, format!("{name}.{index}"), dimensions, names);
            }
        }
        TypeData::Array(array) => name_columns(types, array.element, name, dimensions + 1, names),
        &TypeData::Vector(scalar, _) => {
            name_columns(types, scalar, name + ".v", dimensions + 1, names)
        }
        _ => names.push((if dimensions > 1 { name + ".1dim" } else { name }, dimensions > 0)),
    }
}

/// Adds the scalars of an initialiser to the lists of their columns, and gives how many columns it
/// has.
fn distribute(
    types: &Types,
    ty: Type,
    constant: &Constant,
    columns: &mut [Vec<Constant>],
) -> usize {
    let part = |index: usize| {
        if let Constant::Composite(parts) = constant { &parts[index] } else { constant }
    };
    match (&types[ty], types.part(ty, 0)) {
        (TypeData::Struct(fields), _) => {
            fields.members.iter().enumerate().fold(0, |first, (index, member)| {
                first + distribute(types, member.ty, part(index), &mut columns[first..])
            })
        }
        (_, Some(element)) => (0..types.part_count(ty).unwrap_or(0) as usize)
            .fold(0, |_, index| distribute(types, element, part(index), columns)),
        _ => {
            columns[0].push(Constant::Scalar(if let Constant::Scalar(bits) = constant {
                *bits
            } else {
                0
            }));
            1
        }
    }
}

/// Tells a debugger which scalar of a variable each of its columns starts with.
pub(super) fn record_columns(
    builder: &mut Builder,
    part: VariablePart,
    columns: &mut std::slice::Iter<Value>,
) {
    let types = &builder.module.types;
    let count = match &types[part.ty] {
        TypeData::Struct(fields) => fields.members.len() as u32,
        _ if types.part(part.ty, 0).is_some() => 1,
        _ => {
            let held = columns.next().map_or(Held::Unknown, |&column| Held::Memory(column));
            return builder.record(Record { part, held });
        }
    };
    for index in 0..count {
        record_columns(builder, part.part(&builder.module.types, index), columns);
    }
}

/// What all the scalars of one load or store share.
struct Access<'a> {
    operation: Operation,
    columns: Columns<'a>,
}

#[derive(Clone, Copy)]
enum Columns<'a> {
    Local(&'a [Value]),
    Global(&'a [Global]),
}

impl MemoryLowering {
    /// Gives the array type of each column.
    fn column_types(&mut self, builder: &mut Builder, ty: Type) -> Option<Vec<Type>> {
        let mut columns = Vec::new();
        list_columns(&builder.module.types, ty, 1, &mut columns);
        if columns.iter().map(|column| column.1 as usize).sum::<usize>() > MOST_SCALARS {
            self.fail_for_size(builder);
            return None;
        }
        if columns.iter().any(|column| builder.module.types.is_handle(column.0)) {
            let what = "a resource in an array with a run-time index in DXIL";
            return self.fail(Diagnostic::unsupported(builder.span, what));
        }
        Some(
            columns
                .into_iter()
                .map(|(scalar, length)| builder.module.types.array(scalar, length))
                .collect(),
        )
    }

    pub(super) fn declare_local(&mut self, builder: &mut Builder, local: Value, ty: Type) {
        if let Some(types) = self.column_types(builder, ty) {
            self.local_columns
                .insert(local, types.into_iter().map(|ty| builder.local(ty)).collect());
        }
    }

    fn declare_global(&mut self, builder: &mut Builder, global: Global) -> Option<()> {
        let GlobalData { name, ty, kind, span } = builder.module.globals[global].clone();
        let GlobalKind::Variable { space, initializer, is_constant, .. } = kind else {
            return None;
        };
        let types = self.column_types(builder, ty)?;
        let mut scalars = vec![Vec::new(); types.len()];
        if let Some(whole) = initializer.as_ref().filter(|whole| **whole != Constant::Zero) {
            distribute(&builder.module.types, ty, whole, &mut scalars);
        }
        let mut linked = Vec::new();
        if let Some(symbol) = builder.module.symbols.get(&global) {
            name_columns(&builder.module.types, ty, symbol.clone(), 0, &mut linked);
        }
        let columns = types.into_iter().zip(scalars).enumerate().map(|(number, (ty, scalars))| {
            let (name, is_array) =
                linked.get(number).cloned().unwrap_or_else(|| (format!("{name}.{number}"), true));
            let ty = if is_array { ty } else { builder.module.types.part(ty, 0).unwrap_or(ty) };
            let is_zero = scalars.iter().all(|scalar| *scalar == Constant::Scalar(0));
            let first = if is_zero { Constant::Zero } else { Constant::Composite(scalars) };
            let initializer = initializer.is_some().then_some(first);
            let kind = GlobalKind::Variable { space, initializer, is_constant, alignment: 0 };
            builder.module.globals.push(GlobalData { name, ty, kind, span })
        });
        self.global_columns.insert(global, columns.collect());
        Some(())
    }

    pub(super) fn access_variable(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        access: Value,
        chain: &Chain,
    ) -> Option<Value> {
        let source = copier.source;
        let operation = copier.source[access];
        let root = copier.source[chain.root];
        if root.op == Op::Address && !self.global_columns.contains_key(&root.global()) {
            self.declare_global(builder, root.global())?;
        }
        let columns = match root.op {
            Op::Local => Columns::Local(self.local_columns.get(&chain.root)?),
            _ => Columns::Global(&self.global_columns[&root.global()]),
        };
        let start = Cursor { column: 0, index: Offset::default(), length: 1 };
        let cursor = chain.steps.iter().fold(start, |cursor, &step| cursor.enter(builder, step));
        let scalars = Access { operation, columns };
        match operation.op {
            Op::Load => Some(scalars.load(builder, cursor, operation.ty)),
            Op::Store => {
                let value = copier.get(builder, source.operands(access)[1]);
                let mut stores = Vec::new();
                gather_stores(builder, cursor, value, &mut stores);
                // Under Proton, dxil-spirv reads the constant buffer in place of a local copy that
                // is filled from its start, and misses the gaps between vectors of three.
                if root.op == Op::Local
                    && holds_triples(&builder.module.types, builder.type_of(value))
                {
                    stores.reverse();
                }
                stores
                    .into_iter()
                    .for_each(|(cursor, scalar)| scalars.store(builder, cursor, scalar));
                None
            }
            _ => {
                let address = scalars.address(builder, cursor, operation.ty)?;
                Some(atomic_at(copier, builder, access, address))
            }
        }
    }
}

impl Access<'_> {
    /// Gives `None` for a constant index out of range, which the validator refuses.
    fn address(&self, builder: &mut Builder, cursor: Cursor, scalar: Type) -> Option<Value> {
        if cursor.index.varying.is_none() && cursor.index.fixed >= cursor.length {
            return None;
        }
        let column = match self.columns {
            Columns::Local(locals) => locals[cursor.column],
            Columns::Global(globals)
                if builder.module.globals[globals[cursor.column]].ty.is_scalar() =>
            {
                return Some(builder.address(globals[cursor.column]));
            }
            Columns::Global(globals) => builder.address(globals[cursor.column]),
        };
        let array = builder.module.types.array(stored(scalar), cursor.length);
        let index = cursor.index.total(builder);
        Some(builder.element(column, array, index))
    }

    fn load(&self, builder: &mut Builder, cursor: Cursor, ty: Type) -> Value {
        if let Some(count) = builder.module.types.part_count(ty) {
            let parts = (0..count).map(|position| {
                let (inner, part) = cursor.part(builder, ty, position);
                self.load(builder, inner, part)
            });
            let parts: Values = parts.collect();
            return builder.construct(ty, &parts);
        }
        let Some(address) = self.address(builder, cursor, ty) else { return builder.zero(ty) };
        let loaded = builder.load(address, stored(ty), self.operation.flags);
        if ty != Type::BOOL {
            return loaded;
        }
        let zero = builder.i32(0);
        builder.compare(Op::NotEqual, loaded, zero)
    }

    fn store(&self, builder: &mut Builder, cursor: Cursor, mut scalar: Value) {
        let Some(address) = self.address(builder, cursor, builder.type_of(scalar)) else { return };
        if builder.type_of(scalar) == Type::BOOL {
            let [one, zero] = [1, 0].map(|number| builder.i32(number));
            scalar = builder.select(scalar, one, zero);
        }
        builder.instruction(self.operation.with_alignment(0), &[address, scalar]);
    }
}

/// Lists the scalars of a value that are not undefined, each with its place.
fn gather_stores(
    builder: &mut Builder,
    cursor: Cursor,
    value: Value,
    stores: &mut Vec<(Cursor, Value)>,
) {
    let ty = builder.type_of(value);
    match builder.module.types.part_count(ty) {
        _ if builder.function[value].op == Op::Undefined => {}
        None => stores.push((cursor, value)),
        Some(count) => {
            for position in 0..count {
                let inner = cursor.part(builder, ty, position).0;
                let part = builder.extract(value, position);
                gather_stores(builder, inner, part, stores);
            }
        }
    }
}

fn holds_triples(types: &Types, ty: Type) -> bool {
    match &types[ty] {
        TypeData::Array(array) => holds_triples(types, array.element),
        TypeData::Struct(fields) => {
            fields.members.iter().any(|member| holds_triples(types, member.ty))
        }
        _ => types.components(ty) == 3,
    }
}
