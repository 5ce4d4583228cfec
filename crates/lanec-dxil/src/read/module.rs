//! What a module's bitcode holds outside its functions: types, globals, constants and metadata.

use super::bitstream::{self, Block, Record};
use super::metadata::MetadataTable;
use super::{MOST_DEPTH, Malformed, Result, item};
use crate::llvm::codes::{block, constant, item as module_item, symbol, type_code};

/// An index into [`Module::types`].
pub(super) type TypeId = u64;

/// A type refers only to earlier types, since DXIL has no recursive ones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Type {
    /// `void`, `label` or `metadata`.
    Keyword(&'static str),
    Integer {
        bits: u64,
    },
    Float {
        bits: u64,
    },
    Pointer {
        pointee: TypeId,
        space: u64,
    },
    Array {
        element: TypeId,
        length: u64,
    },
    Vector {
        element: TypeId,
        length: u64,
    },
    Struct {
        name: Option<Vec<u8>>,
        members: Vec<TypeId>,
        is_packed: bool,
    },
    Opaque {
        name: Vec<u8>,
    },
    /// The result comes first, and then the parameters.
    Function(Vec<TypeId>),
}

impl Type {
    pub(super) fn parts(&self) -> &[TypeId] {
        match self {
            Type::Pointer { pointee: part, .. }
            | Type::Array { element: part, .. }
            | Type::Vector { element: part, .. } => std::slice::from_ref(part),
            Type::Struct { members: parts, .. } | Type::Function(parts) => parts,
            _ => &[],
        }
    }
}

/// A global or a constant, with the record that defines it.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    /// For a global, this is the type of what it points to.
    pub(super) ty: TypeId,
    pub(super) record: &'a Record,
}

impl Definition<'_> {
    /// The value of an integer constant, extended by its sign.
    pub(super) fn integer(&self) -> Option<u64> {
        match (self.record.code, self.record.values.first()) {
            (constant::NULL, _) => Some(0),
            (constant::INTEGER, Some(&value)) => Some(signed(value) as u64),
            _ => None,
        }
    }
}

pub(super) struct Module<'a> {
    pub(super) block: &'a Block,
    pub(super) types: Vec<Type>,
    /// Values are numbered through the globals first, and then through the constants.
    pub(super) globals: Vec<Definition<'a>>,
    pub(super) constants: Vec<Definition<'a>>,
    /// The name of each global, which is empty if it has none.
    pub(super) names: Vec<Vec<u8>>,
    pub(super) metadata: MetadataTable<'a>,
}

/// Bitcode keeps the sign of a number in its lowest bit.
pub(super) fn signed(value: u64) -> i64 {
    match ((value >> 1) as i64, value & 1) {
        (magnitude, 0) => magnitude,
        (0, _) => i64::MIN,
        (magnitude, _) => -magnitude,
    }
}

pub(super) fn bytes(characters: &[u64]) -> Vec<u8> {
    characters.iter().map(|&character| character as u8).collect()
}

/// Finds the block of a module in bitcode.
pub(super) fn parse(bitcode: &[u8], needs_code: bool) -> Result<Block> {
    let outermost = bitstream::parse(bitcode, (!needs_code).then_some(block::FUNCTION))?;
    (outermost.id == block::MODULE).then_some(outermost).ok_or(Malformed("it holds no module"))
}

impl<'a> Module<'a> {
    pub(super) fn read(block: &'a Block) -> Result<Self> {
        let is_global =
            |it: &&Record| matches!(it.code, module_item::VARIABLE | module_item::FUNCTION);
        let globals = block.records.iter().filter(is_global);
        let globals: Vec<_> = globals
            .map(|record| Ok(Definition { ty: record.get(0)?, record }))
            .collect::<Result<_>>()?;
        let mut names = vec![Vec::new(); globals.len()];
        for record in block.records_in(block::SYMBOLS).filter(|it| it.code == symbol::ENTRY) {
            item(&names, record.get(0)?)?;
            names[record.get(0)? as usize] = bytes(record.from(1));
        }
        let types = read_types(block)?;
        let constants = read_constants(block)?;
        Ok(Module {
            block,
            types,
            globals,
            constants,
            names,
            metadata: MetadataTable::read(block)?,
        })
    }

    pub(super) fn ty(&self, id: TypeId) -> Result<&Type> {
        item(&self.types, id)
    }

    pub(super) fn constant(&self, value: u64) -> Option<&Definition<'a>> {
        item(&self.constants, value.checked_sub(self.globals.len() as u64)?).ok()
    }

    /// The text of a record such as the triple, which is empty if the module lacks it.
    pub(super) fn text(&self, code: u32) -> Vec<u8> {
        let record = self.block.records.iter().find(|record| record.code == code);
        record.map_or_else(Vec::new, |record| bytes(&record.values))
    }
}

/// Reads the constants of a module or of a function.
pub(super) fn read_constants(owner: &Block) -> Result<Vec<Definition<'_>>> {
    let mut constants = Vec::new();
    let mut ty = None;
    for record in owner.records_in(block::CONSTANTS) {
        match (record.code, ty) {
            (constant::SET_TYPE, _) => ty = Some(record.get(0)?),
            (_, Some(ty)) => constants.push(Definition { ty, record }),
            (_, None) => return Err(Malformed("a constant has no type")),
        }
    }
    Ok(constants)
}

fn read_types(module: &Block) -> Result<Vec<Type>> {
    let (mut types, mut depths, mut name) = (Vec::new(), Vec::new(), Vec::new());
    for record in module.records_in(block::TYPES) {
        let structure = |name| {
            Ok(Type::Struct {
                name,
                members: record.from(1).into(),
                is_packed: record.get(0)? != 0,
            })
        };
        let ty = match record.code {
            type_code::COUNT => continue,
            type_code::NAME => {
                name = bytes(&record.values);
                continue;
            }
            type_code::VOID => Type::Keyword("void"),
            type_code::LABEL => Type::Keyword("label"),
            type_code::METADATA => Type::Keyword("metadata"),
            type_code::HALF => Type::Float { bits: 16 },
            type_code::FLOAT => Type::Float { bits: 32 },
            type_code::DOUBLE => Type::Float { bits: 64 },
            type_code::INTEGER if (1..=64).contains(&record.get(0)?) => {
                Type::Integer { bits: record.get(0)? }
            }
            type_code::POINTER => {
                Type::Pointer { pointee: record.get(0)?, space: record.get(1).unwrap_or(0) }
            }
            type_code::ARRAY => Type::Array { element: record.get(1)?, length: record.get(0)? },
            type_code::VECTOR => Type::Vector { element: record.get(1)?, length: record.get(0)? },
            type_code::LITERAL_STRUCT => structure(None)?,
            type_code::NAMED_STRUCT => structure(Some(std::mem::take(&mut name)))?,
            type_code::OPAQUE => Type::Opaque { name: std::mem::take(&mut name) },
            type_code::FUNCTION if record.values.len() > 1 => Type::Function(record.from(1).into()),
            _ => return Err(Malformed("it has a type that DXIL does not have")),
        };
        let deepest = ty
            .parts()
            .iter()
            .try_fold(0, |deepest, &part| Ok(deepest.max(*item(&depths, part)?)))?;
        if deepest == MOST_DEPTH {
            return Err(Malformed("its types nest too deeply"));
        }
        depths.push(deepest + 1);
        types.push(ty);
    }
    Ok(types)
}
