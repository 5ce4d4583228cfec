//! Turns what selection has noted into the locations and the `llvm.dbg` calls of the debug module.

use std::collections::BTreeMap;

use lanec_ir::{self as ir, DebugInfo, Site, SourceShape, SourceVariable, Types, VariablePart};
use lanec_source::{DebugSources, Span};
use rustc_hash::FxHashMap;

use super::nodes::Nodes;
use super::source_info::SourceInfo;
use crate::Program;
use crate::llvm::{
    Attributes, Constant, DebugCall, DebugCode, Function, Holder, Md, Module, Note, Notes, Ty,
    Type, Val,
};

pub(super) fn describe(program: &mut Program, info: &DebugInfo, sources: &DebugSources) {
    let code = &mut program.code;
    let functions: Vec<Val> =
        program.shaders.iter().flat_map(|it| &it.functions).copied().collect();
    let all_notes: Vec<_> =
        functions.iter().filter_map(|&it| Some((it, code.body_mut(it)?.notes.take()?))).collect();
    let scopes =
        all_notes.iter().map(|(function, notes)| (info.sites[notes.root].scope, *function));
    let intrinsics = Intrinsics::declare(code);
    let mut nodes = Nodes::new(code, info, sources, scopes.collect());
    for (function, notes) in all_notes {
        nodes.scope(info.sites[notes.root].scope);
        let describer = Describer {
            nodes: &mut nodes,
            types: &program.ir.types,
            intrinsics,
            known: BTreeMap::new(),
            calls: Vec::new(),
        };
        let described = describer.function(&notes);
        nodes.module.body_mut(function).expect("it had the notes").debug = Some(described);
    }
    nodes.finish(program.ir);
}

/// Adds the sources as named metadata, and gives how many names that takes. A module whose sources
/// lie elsewhere still has the names, with empty strings.
pub(super) fn name_sources(code: &mut Module, sources: Option<&SourceInfo>) -> usize {
    let nothing = SourceInfo { files: vec![Default::default()], arguments: Vec::new() };
    let SourceInfo { files, arguments } = sources.unwrap_or(&nothing);
    let mut list = |strings: &mut dyn Iterator<Item = &str>| {
        let strings: Vec<Md> = strings.map(|text| code.md_string(text)).collect();
        code.md_node(strings)
    };
    let flags = arguments.iter().filter(|pair| !pair.0.is_empty());
    let flags: Vec<String> = lanec_options::debug::command_line(flags).collect();
    let mut defines = arguments.iter().filter(|pair| pair.0 == "D").map(|pair| pair.1.as_str());
    let contents = files.iter().map(|(path, text)| list(&mut [path.as_str(), text].into_iter()));
    let named = [
        ("dx.source.contents", contents.collect()),
        ("dx.source.defines", vec![list(&mut defines)]),
        ("dx.source.mainFileName", vec![list(&mut files.iter().take(1).map(|it| it.0.as_str()))]),
        ("dx.source.args", vec![list(&mut flags.iter().map(String::as_str))]),
    ];
    let count = named.len();
    named.into_iter().for_each(|(name, nodes)| code.name_metadata(name, nodes));
    count
}

#[derive(Clone, Copy)]
struct Intrinsics {
    value: Val,
    declare: Val,
    /// The offset that `llvm.dbg.value` takes, which is always 0.
    offset: Val,
}

impl Intrinsics {
    fn declare(code: &mut Module) -> Intrinsics {
        let metadata = code.ty(Type::Metadata);
        let mut declare = |name: &str, parts: &[Ty]| {
            let ty = code.ty(Type::Function(parts.into()));
            let attributes = Some(Attributes::ReadNone);
            code.add_function(Function {
                name: name.into(),
                ty,
                attributes,
                body: None,
                is_internal: false,
            })
        };
        Intrinsics {
            value: declare("llvm.dbg.value", &[Ty::VOID, metadata, Ty::I64, metadata, metadata]),
            declare: declare("llvm.dbg.declare", &[Ty::VOID, metadata, metadata, metadata]),
            offset: code.number(Ty::I64, 0),
        }
    }
}

/// Where a scalar lies in the bits of its variable, as a debugger counts them.
struct Position {
    bit_offset: u64,
    bits: u64,
    /// The stride in bits and the length of each array or vector around it, from the outside in.
    dimensions: Vec<(u64, u32)>,
}

struct Describer<'a, 'n> {
    nodes: &'a mut Nodes<'n>,
    types: &'a Types,
    intrinsics: Intrinsics,
    /// The scalars that have been given a value, with its type.
    known: BTreeMap<VariablePart, Ty>,
    calls: Vec<DebugCall>,
}

impl Describer<'_, '_> {
    fn function(mut self, notes: &Notes) -> DebugCode {
        let mut cache = FxHashMap::<(Span, Site), _>::default();
        let locations = notes.origins.iter().map(|&(first, span, site)| {
            (first, *cache.entry((span, site)).or_insert_with(|| self.nodes.location(span, site)))
        });
        let locations = locations.collect();

        // No debugger can stop in a scope that has lost all its code.
        let info = self.nodes.info;
        let mut has_code = cranelift_entity::EntitySet::<Site>::new();
        for &(_, _, site) in &notes.origins {
            info.sites_around(site).take_while(|&outer| has_code.insert(outer)).for_each(drop);
        }
        for note in notes.variables.iter().filter(|note| has_code.contains(note.part.site)) {
            self.note(note);
        }
        DebugCode { locations, calls: self.calls }
    }

    fn note(&mut self, &Note { before, part, holder }: &Note) {
        match holder {
            Holder::Value(value, ty) => {
                self.known.insert(part, ty);
                self.value(before, part, value);
            }
            Holder::Bits(bits) => {
                let ty = Ty::of(part.ty).stored();
                self.known.insert(part, ty);
                let constant = self.nodes.module.number(ty, bits);
                self.value(before, part, constant);
            }
            Holder::Array(alloca, length) => self.array(before, part, alloca, length),
            Holder::Nothing => {
                let at = |offset| VariablePart { offset, ty: ir::Type::VOID, ..part };
                let within = at(part.offset)..at(part.offset + self.types.size(part.ty) as u32);
                let lost: Vec<_> =
                    self.known.range(within).map(|(&part, &ty)| (part, ty)).collect();
                for (scalar, ty) in lost {
                    let undefined = self.nodes.module.constant(ty, Constant::Undefined);
                    self.value(before, scalar, undefined);
                }
            }
        }
    }

    fn position(
        &self,
        variable: SourceVariable,
        offset: u32,
        scalar: ir::Type,
    ) -> Option<Position> {
        let info = self.nodes.info;
        let path = self.types.path_to(info.stored_type(variable), offset.into(), scalar)?;
        let mut ty = info.variables[variable].ty;
        let mut bit_offset = 0;
        let mut dimensions = Vec::new();
        for (_, index) in path {
            match info.types[ty].shape {
                SourceShape::Struct { ref members, .. } => {
                    bit_offset += members[index as usize].bit_offset;
                    ty = members[index as usize].ty;
                }
                SourceShape::Vector { component: part, count }
                | SourceShape::Matrix { row: part, count }
                | SourceShape::Array { element: part, count } => {
                    bit_offset += u64::from(index) * info.types[part].bits;
                    dimensions.push((info.types[part].bits, count));
                    ty = part;
                }
                _ => return None,
            }
        }
        Some(Position { bit_offset, bits: info.types[ty].bits, dimensions })
    }

    fn value(&mut self, before: u32, part: VariablePart, value: Val) {
        let Some(position) = self.position(part.variable, part.offset, part.ty) else { return };
        let expression = self.nodes.piece(part.variable, position.bit_offset, position.bits);
        let offset = Some(self.intrinsics.offset);
        self.call(before, part, value, expression, offset, None);
    }

    /// An `alloca` holds one scalar of each element of some arrays, whose first is `part`.
    fn array(&mut self, before: u32, part: VariablePart, alloca: Val, length: u32) {
        let Some(position) = self.position(part.variable, part.offset, part.ty) else { return };
        let Position { bit_offset, bits, dimensions } = position;
        let mut layout = vec![bit_offset as u32];
        let mut covered = 1;
        let mut is_dense = true;
        for &(stride, count) in dimensions.iter().rev() {
            if covered >= u64::from(length) {
                break;
            }
            is_dense &= stride == covered * bits;
            covered *= u64::from(count);
            layout.extend([stride as u32, count]);
        }
        let piece_bits = if is_dense { covered * bits } else { bits };
        let expression = self.nodes.piece(part.variable, bit_offset, piece_bits);
        let layout = (!is_dense).then(|| self.nodes.module.md_i32s(layout));
        self.call(before, part, alloca, expression, None, layout);
    }

    fn call(
        &mut self,
        before: u32,
        part: VariablePart,
        subject: Val,
        expression: Md,
        offset: Option<Val>,
        layout: Option<Md>,
    ) {
        let Intrinsics { value, declare, .. } = self.intrinsics;
        self.calls.push(DebugCall {
            before,
            callee: if offset.is_some() { value } else { declare },
            subject,
            constant: subject.is_constant().then(|| self.nodes.module.md_value(subject)),
            offset,
            variable: self.nodes.variable(part.variable),
            expression,
            location: self.nodes.declaration(part.variable, part.site),
            layout,
        });
    }
}
