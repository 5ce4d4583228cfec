//! Finds the pointers and integers that are really images, samplers or other objects.
//!
//! With opaque pointers and no target types, only a kernel's metadata and the names of built-ins
//! tell. What they say spreads to every value that is copied to or from such a one: by casts,
//! merges, calls and variables.

use lanec_cl_builtins::{ClType, Element};
use lanec_ir::{OpaqueType, TypeData};
use rustc_hash::FxHashMap;

use super::calls::BlockFunction;
use super::types::object;
use super::{Callee, Reader, kernels};
use crate::tree::{
    Cast, Function, Global, GlobalKind, Instruction, Local, Opcode, Type, TypeKind, Value,
};

/// Something that may hold an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Value(Global, Local),
    Result(Global),
    /// What the `alloca` with this result holds, or each element of that.
    Held(Global, Local),
}

#[derive(Default)]
pub(super) struct Objects {
    found: FxHashMap<Holder, TypeData>,
}

#[derive(Default)]
struct Copies {
    neighbours: FxHashMap<Holder, Vec<Holder>>,
    /// The holders whose types are known from the start. Where two disagree, the first to spread
    /// there wins.
    seeds: Vec<(Holder, TypeData)>,
}

fn declared(ty: &ClType) -> Option<TypeData> {
    match ty.element {
        Element::Image(kind, access) => Some(TypeData::Image(kind.ir(access))),
        Element::Sampler => Some(TypeData::Sampler { comparison: false }),
        Element::Opaque(opaque) => Some(TypeData::Opaque(opaque)),
        _ => None,
    }
}

impl Objects {
    pub(super) fn get(&self, holder: Holder) -> Option<&TypeData> {
        self.found.get(&holder)
    }

    pub(super) fn infer(reader: &Reader) -> Objects {
        let tree = reader.tree;
        let mut copies = Copies::default();
        let functions = || {
            tree.order.iter().filter_map(|&global| match &tree.globals[global].kind {
                GlobalKind::Function(function) => Some((global, function)),
                _ => None,
            })
        };
        let mut hides_objects = false;
        for (global, function) in functions() {
            let is_plain = |local: Local| is_plain(reader, function.locals[local].ty);
            let parameters =
                function.parameters.iter().copied().enumerate().filter(|each| is_plain(each.1));
            for (index, parameter) in parameters {
                let said = kernels::argument_object(tree, global, index);
                copies.seeds.extend(said.map(|object| (Holder::Value(global, parameter), object)));
            }
            hides_objects |=
                matches!(&reader.callees[global], Callee::Spirv(call) if call.takes_pipe_storage());
            if let (Callee::Builtin(_, signature), TypeKind::Function { result, parameters, .. }) =
                (&reader.callees[global], &tree.types[tree.globals[global].ty])
            {
                let mut pairs = signature
                    .parameters
                    .iter()
                    .zip(parameters)
                    .chain([(&signature.result, result)]);
                hides_objects |= pairs.any(|(said, &ty)| {
                    said.pointer.is_none() && declared(said).is_some() && object(tree, ty).is_none()
                });
            }
        }
        if hides_objects || !copies.seeds.is_empty() {
            functions().for_each(|(global, function)| copies.function(reader, global, function));
        }
        copies.spread()
    }
}

/// Whether a value of this type could be an image or a sampler in disguise.
fn is_plain(reader: &Reader, ty: Type) -> bool {
    matches!(reader.tree.types[ty], TypeKind::Pointer { .. } | TypeKind::Integer(32))
        && object(reader.tree, ty).is_none()
}

impl Copies {
    fn function(&mut self, reader: &Reader, global: Global, function: &Function) {
        let mut variables: FxHashMap<Local, Local> = FxHashMap::default();
        for instruction in
            function.layout.iter().flat_map(|&block| &function.blocks[block].instructions)
        {
            let operands = &instruction.operation.operands[..];
            let result = instruction.result;
            let holder = |value: &Value| match *value {
                Value::Local(local) if is_plain(reader, function.locals[local].ty) => {
                    Some(Holder::Value(global, local))
                }
                _ => None,
            };
            let variable = |value: &Value| {
                if let Value::Local(local) = value { variables.get(local).copied() } else { None }
            };
            let held = |value: &Value| variable(value).map(|local| Holder::Held(global, local));
            let own = result.and_then(|local| holder(&Value::Local(local)));
            let mut root = None;
            match (&instruction.operation.opcode, operands) {
                (Opcode::Alloca { .. }, _) => root = result,
                (&Opcode::GetElementPointer(ty), [base, ..])
                    if reader.tree.types.as_struct(ty).is_none() =>
                {
                    root = variable(base)
                }
                (Opcode::Cast(Cast::Bitcast | Cast::AddrSpaceCast), [source]) => {
                    root = variable(source);
                    self.join(own, holder(source));
                }
                (Opcode::Phi(_) | Opcode::Select | Opcode::Freeze, _) => {
                    operands.iter().for_each(|each| self.join(own, holder(each)))
                }
                (Opcode::Load(_), [address]) => self.join(own, held(address)),
                (Opcode::Store(_), [value, address]) => self.join(holder(value), held(address)),
                (Opcode::Return, [value]) => self.join(holder(value), Some(Holder::Result(global))),
                (Opcode::Call(_), [_, arguments @ ..]) => {
                    self.call(
                        reader,
                        instruction,
                        own,
                        arguments.iter().map(|each| (holder(each), held(each))),
                    );
                }
                _ => {}
            }
            variables.extend(result.zip(root));
        }
    }

    /// Learns from a call. Each argument comes with the variable that it points to, if any.
    fn call(
        &mut self,
        reader: &Reader,
        call: &Instruction,
        result: Option<Holder>,
        arguments: impl Iterator<Item = (Option<Holder>, Option<Holder>)>,
    ) {
        let Some(callee) = reader.callee_of(call.operation.operands[0]) else { return };
        match (&reader.callees[callee], &reader.tree.globals[callee].kind) {
            (Callee::Builtin(_, signature), _) => {
                let pairs = arguments
                    .zip(&signature.parameters)
                    .chain([((result, None), &signature.result)]);
                for ((value, held), ty) in pairs {
                    self.seeds
                        .extend(if ty.pointer.is_some() { held } else { value }.zip(declared(ty)));
                }
            }
            (Callee::Block(BlockFunction::Enqueue { .. }), _) => {
                let queue = arguments.take(1).filter_map(|argument| argument.0);
                self.seeds
                    .extend(queue.map(|holder| (holder, TypeData::Opaque(OpaqueType::Queue))));
            }
            (Callee::Spirv(call), _) if call.takes_pipe_storage() => {
                let storage = arguments.filter_map(|argument| argument.0);
                self.seeds.extend(
                    storage.map(|holder| (holder, TypeData::Opaque(OpaqueType::PipeStorage))),
                );
            }
            (Callee::Function, GlobalKind::Function(function)) => {
                self.join(result, Some(Holder::Result(callee)));
                for ((value, _), &parameter) in arguments.zip(&function.parameters) {
                    self.join(value, Some(Holder::Value(callee, parameter)));
                }
            }
            _ => {}
        }
    }

    fn join(&mut self, a: Option<Holder>, b: Option<Holder>) {
        if let Some((a, b)) = a.zip(b) {
            self.neighbours.entry(a).or_default().push(b);
            self.neighbours.entry(b).or_default().push(a);
        }
    }

    fn spread(mut self) -> Objects {
        let mut found = FxHashMap::default();
        for (seed, object) in self.seeds {
            let mut open = vec![seed];
            while let Some(holder) = open.pop() {
                found.entry(holder).or_insert_with(|| object.clone());
                open.extend(self.neighbours.remove(&holder).unwrap_or_default());
            }
        }
        Objects { found }
    }
}
