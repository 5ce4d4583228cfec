//! Turns a shader's local arrays that only ever hold one constant into constant globals, which no
//! invocation copies.
//!
//! ```text
//! %weights = local<[3 x f32]>                 global @table = constant Private [0.25, 0.5, 0.25]
//! store %weights, [0.25, 0.5, 0.25]     =>    load @table[%i]
//! load %weights[%i]
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, Builder, Copier, Flags, Function, GlobalData, GlobalKind, Module, Op, Operation,
    Region, Value,
};

#[derive(Default)]
pub(super) struct Tables {
    /// For each pointer into a local, that local.
    locals: SecondaryMap<Value, Option<Value>>,
    /// For each local that is a table, the constant that is stored to it.
    contents: SecondaryMap<Value, Option<Value>>,
}

impl Tables {
    pub(super) fn new(module: &Module, function: &Function) -> Tables {
        let mut tables = Tables::default();
        let mut written_otherwise = Vec::new();
        if !module.has_logical_pointers() {
            return tables;
        }
        function.walk(Region::BODY, &mut |user| {
            let op = function[user].op;
            let operands = function.operands(user);
            if op == Op::Local {
                tables.locals[user] = Some(user);
            }
            for (index, &operand) in operands.iter().enumerate() {
                let Some(local) = tables.locals[operand] else { continue };
                let is_first_constant = || {
                    let stored = &function[operands[1]];
                    operand == local
                        && stored.op.is_constant()
                        && stored.ty == function[local].accessed_type()
                        && tables.contents[local].is_none()
                };
                match (op, index) {
                    _ if function[user].flags.contains(Flags::VOLATILE) => {
                        written_otherwise.push(local)
                    }
                    (Op::Member | Op::Element, 0) => tables.locals[user] = Some(local),
                    (Op::Store, 0) if is_first_constant() => {
                        tables.contents[local] = Some(operands[1])
                    }
                    (Op::Load, 0) => {}
                    _ => written_otherwise.push(local),
                }
            }
        });
        written_otherwise.into_iter().for_each(|local| tables.contents[local] = None);
        tables
    }

    fn content_behind(&self, pointer: Value) -> Option<Value> {
        self.contents[self.locals[pointer]?]
    }

    /// What stands for a table's local, a step into it or its store.
    pub(super) fn replace(
        &self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        if operation.op == Op::Store {
            return self
                .content_behind(copier.source.operands(instruction)[0])
                .map(|_| instruction);
        }
        let content = self.content_behind(instruction)?;
        if operation.op != Op::Local {
            let operands = copier.operands(builder, instruction);
            return Some(builder.instruction(
                Operation { ty: builder.type_of(operands[0]), ..operation },
                &operands,
            ));
        }
        let content = copier.get(builder, content);
        let ty = operation.accessed_type();
        let initializer = builder.as_constant(content);
        let kind = GlobalKind::Variable {
            space: AddressSpace::Private,
            initializer,
            is_constant: true,
            alignment: 0,
        };
        let globals = &mut builder.module.globals;
        let known =
            globals.keys().find(|&global| globals[global].ty == ty && globals[global].kind == kind);
        let global = known.unwrap_or_else(|| {
            globals.push(GlobalData { name: "table".into(), ty, kind, span: builder.span })
        });
        Some(builder.address(global))
    }
}
