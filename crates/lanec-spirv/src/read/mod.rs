//! Kernel SPIR-V to the IR: the entry points, what the module exports, and all that those reach.
//!
//! Nothing in the module is trusted. Each operation's types are checked before it is built, and a
//! fault is reported with the instruction that has it and its place in words.

mod binary;
mod constants;
mod function;
mod ignored;
mod instruction;
mod kernels;
mod memory;
mod types;

use std::fmt::Display;

use lanec_cl_builtins::SpirvReader;
use lanec_ir::{Builder, FunctionId, Global, GlobalKind, Layout, Linkage, Module, Value};
use lanec_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, Decoration, LinkageType, MemoryModel, Op, SourceLanguage};

use self::binary::{Binary, Id, Instruction, string};

/// How deeply types and constants may nest.
const MOST_DEPTH: u32 = 128;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The IDs of specialisation constants, with the text of their values.
    pub specializations: &'a [(u32, String)],
}

enum Fault {
    Unsupported(String),
    Invalid(String),
    /// The instruction has too few operands, or ones of the wrong types.
    Operands,
    /// The fault is in the caller's options, and not in the module.
    Option(String),
}

type Read<T> = Result<T, Fault>;

fn unsupported<T>(what: impl Display) -> Read<T> {
    Err(Fault::Unsupported(what.to_string()))
}

fn invalid<T>(message: impl Display) -> Read<T> {
    Err(Fault::Invalid(message.to_string()))
}

/// The state that lasts while one module is read.
struct Reader<'w> {
    binary: &'w Binary<'w>,
    options: Options<'w>,
    /// The offset in words of the instruction that is being read.
    position: usize,
    depth: u32,
    /// Whether a length, an initialiser or a mode is being read, which needs the values of
    /// specialisation constants.
    needs_values: bool,
    /// The specialisation constants whose values were needed. They are plain constants everywhere.
    fixed: FxHashSet<Id>,
    layouts: FxHashMap<Id, Layout>,
    functions: FxHashMap<Id, FunctionId>,
    globals: FxHashMap<Id, Global>,
    /// The functions and variables that have been declared so far. They are defined in this order.
    reached: Vec<Id>,
    table: SpirvReader,
}

/// Reads one function, or one constant.
struct Code<'a, 'w, 'm> {
    reader: &'a mut Reader<'w>,
    binary: &'w Binary<'w>,
    builder: &'a mut Builder<'m>,
    values: &'a mut FxHashMap<Id, Value>,
    /// The constants that become instructions in our IR, and so are visible only after their
    /// definition.
    computed: FxHashMap<Id, Value>,
}

/// Translates a module, and also gives its warnings.
pub fn read(bytes: &[u8], options: &Options) -> Result<(Module, Vec<Diagnostic>), Box<Diagnostic>> {
    let words = binary::words(bytes).map_err(|fault| report(fault, String::new()))?;
    let mut position = 0;
    let binary = Binary::new(&words, &mut position)
        .map_err(|fault| report(fault, format!(" at word {position}")))?;
    let mut reader = Reader::new(&binary, *options, FxHashSet::default());
    let mut outcome = reader.module();
    let is_open = |module: &Module| {
        module.globals.values().any(|each| matches!(each.kind, GlobalKind::Specialization { .. }))
    };
    if !reader.fixed.is_empty() && outcome.as_ref().is_ok_and(is_open) {
        reader = Reader::new(&binary, *options, reader.fixed);
        outcome = reader.module();
    }
    outcome.map(|module| (module, ignored::warnings(&binary))).map_err(|fault| {
        let culprit = binary.instructions.iter().find(|each| each.position == reader.position);
        report(
            fault,
            culprit
                .map_or(String::new(), |it| format!(" in `Op{:?}` at word {}", it.op, it.position)),
        )
    })
}

fn report(fault: Fault, place: String) -> Box<Diagnostic> {
    Box::new(match fault {
        Fault::Unsupported(what) if place.is_empty() => Diagnostic::unsupported(Span::NONE, what),
        Fault::Unsupported(what) => {
            Diagnostic::unsupported(Span::NONE, format_args!("{what},{place},"))
        }
        Fault::Invalid(message) => {
            Diagnostic::error(Span::NONE, format!("invalid SPIR-V{place}: {message}"))
        }
        Fault::Operands => {
            Diagnostic::error(Span::NONE, format!("invalid or unsupported operands{place}"))
        }
        Fault::Option(message) => Diagnostic::error(Span::NONE, message),
    })
}

impl<'w> Reader<'w> {
    fn new(binary: &'w Binary<'w>, options: Options<'w>, fixed: FxHashSet<Id>) -> Self {
        let (layouts, functions, globals, reached, table) = Default::default();
        Reader {
            binary,
            options,
            position: 0,
            depth: 0,
            needs_values: false,
            fixed,
            layouts,
            functions,
            globals,
            reached,
            table,
        }
    }

    fn module(&mut self) -> Read<Module> {
        let binary = self.binary;
        let Some(&[addressing, memory]) =
            binary.declared(Op::MemoryModel).next().map(|each| each.operands)
        else {
            return invalid("it has no memory model");
        };
        let mut module = Module::with_addresses(
            match (AddressingModel::from_u32(addressing), MemoryModel::from_u32(memory)) {
                (Some(AddressingModel::Physical32), Some(MemoryModel::OpenCL)) => 32,
                (Some(AddressingModel::Physical64), Some(MemoryModel::OpenCL)) => 64,
                _ => return unsupported("reading SPIR-V that is not for OpenCL"),
            },
        );
        module.opencl_version =
            binary.declared(Op::Source).find_map(|source| match *source.operands {
                [language, version @ 1..1_000_000, ..]
                    if language == SourceLanguage::OpenCL_C as u32 =>
                {
                    Some(version / 100_000 * 100 + version % 100_000 / 100)
                }
                _ => None,
            });
        self.check_specializations()?;
        for entry in binary.declared(Op::EntryPoint) {
            self.entry_point(&mut module, entry)?;
        }
        for instruction in binary.declared(Op::Variable).chain(binary.all(Op::Function)) {
            self.position = instruction.position;
            match (self.linkage(&module, instruction.id)?.0, instruction.op) {
                (Linkage::Exported, Op::Function) => {
                    _ = self.function(&mut module, instruction.id)?
                }
                (Linkage::Exported, _) => _ = self.variable(&mut module, instruction)?,
                _ => {}
            }
        }
        for index in 0.. {
            let Some(&id) = self.reached.get(index) else { break };
            let instruction = binary.definition(id)?;
            self.position = instruction.position;
            if instruction.op == Op::Function {
                self.define_function(&mut module, id)?
            } else {
                self.define_variable(&mut module, instruction)?
            }
        }
        Ok(module)
    }

    /// Finds the linkage and the name of a symbol. The Khronos translator exports a kernel's body
    /// under the kernel's own name.
    fn linkage(&self, module: &Module, id: Id) -> Read<(Linkage, String)> {
        let Some(words) = self.binary.decoration(id, Decoration::LinkageAttributes) else {
            return Ok((Linkage::Internal, self.binary.name(id)));
        };
        let (name, kind) = string(words)?;
        let linkage =
            match kind.first().copied().and_then(LinkageType::from_u32).ok_or(Fault::Operands)? {
                LinkageType::Import => Linkage::Imported,
                _ if module.entry_points.iter().any(|entry| entry.name == name) => {
                    Linkage::Internal
                }
                _ => Linkage::Exported,
            };
        Ok((linkage, name))
    }

    /// Moves to a definition that another refers to, so that a fault in it is reported there. Gives
    /// the position to return to.
    fn enter(&mut self, definition: &Instruction) -> Read<usize> {
        self.depth += 1;
        let outer = std::mem::replace(&mut self.position, definition.position);
        if self.depth > MOST_DEPTH {
            invalid("a type or a constant is nested too deeply, or within itself")
        } else {
            Ok(outer)
        }
    }

    fn leave(&mut self, outer: usize) {
        (self.depth, self.position) = (self.depth - 1, outer);
    }

    fn code<'a, 'm>(
        &'a mut self,
        builder: &'a mut Builder<'m>,
        values: &'a mut FxHashMap<Id, Value>,
    ) -> Code<'a, 'w, 'm> {
        Code { binary: self.binary, reader: self, builder, values, computed: FxHashMap::default() }
    }
}
