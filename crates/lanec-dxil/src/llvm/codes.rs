//! The numbers of blocks and records in the bitcode of LLVM 3.7, from its `LLVMBitCodes.h`.

macro_rules! codes {
    ($($group:ident { $($name:ident = $code:literal),* })*) => {
        $(pub(crate) mod $group { $(pub(crate) const $name: u32 = $code;)* })*
    };
}

codes! {
    block {
        MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        SYMBOLS = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17
    }
    item { VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, VARIABLE = 7, FUNCTION = 8 }
    attribute {
        LIST = 2, GROUP = 3, KEY = 0, KEY_WITH_VALUE = 1, TEXT = 3, TEXT_WITH_VALUE = 4,
        NO_DUPLICATE = 12, NO_INLINE = 14, NO_RETURN = 17, NO_UNWIND = 18, READ_NONE = 20, READ_ONLY = 21
    }
    type_code {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, POINTER = 8,
        HALF = 10, ARRAY = 11, VECTOR = 12, METADATA = 16, LITERAL_STRUCT = 18, NAME = 19,
        NAMED_STRUCT = 20, FUNCTION = 21
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEFINED = 3, INTEGER = 4, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        TERMINATED_STRING = 9, CAST = 11, ELEMENT_POINTER = 12, ELEMENT_POINTER_IN_BOUNDS = 20,
        DATA = 22
    }
    metadata {
        STRING = 1, VALUE = 2, NODE = 3, NAME = 4, DISTINCT = 5, KIND = 6, LOCATION = 7, NAMED = 10,
        ATTACHMENT = 11, RANGE = 13, BASIC_TYPE = 15, FILE = 16, DERIVED_TYPE = 17,
        COMPOSITE_TYPE = 18, FUNCTION_TYPE = 19, COMPILE_UNIT = 20, SUBPROGRAM = 21, BLOCK = 22,
        BLOCK_IN_FILE = 23, TEMPLATE_TYPE = 25, TEMPLATE_VALUE = 26, GLOBAL_VARIABLE = 27,
        LOCAL_VARIABLE = 28, EXPRESSION = 29
    }
    symbol { ENTRY = 1, BLOCK = 2 }
    code {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8,
        RETURN = 10, BRANCH = 11, SWITCH = 12, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20,
        EXTRACT = 26, INSERT = 27, COMPARE = 28, SELECT = 29, SAME_LOCATION = 33, CALL = 34,
        LOCATION = 35, FENCE = 36, UPDATE = 38, ELEMENT_POINTER = 43, STORE = 44,
        COMPARE_EXCHANGE = 46
    }
}

/// These flags say that a record gives a type which older bitcode took from a pointer.
pub(crate) const CALL_HAS_TYPE: u32 = 1 << 15;
pub(crate) const ALLOCA_HAS_TYPE: u64 = 1 << 6;
