//! The closed sets of keywords, each spelled once for both the parser and the printer.

macro_rules! keywords {
    ($($name:ident { $($variant:ident $text:literal),* $(,)? })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }
    )*};
}

keywords! {
    BinaryOperator {
        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem",
        Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor",
        FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",
    }
    Cast {
        Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext",
        FpToUi "fptoui", FpToSi "fptosi", UiToFp "uitofp", SiToFp "sitofp",
        PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr", IntToPtr "inttoptr",
        Bitcast "bitcast", AddrSpaceCast "addrspacecast",
    }
    IntegerPredicate {
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
    FloatPredicate {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Uno "uno", Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
    }
    AtomicOperator {
        Exchange "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor",
        Max "max", Min "min", UMax "umax", UMin "umin",
        FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", FMaximum "fmaximum", FMinimum "fminimum",
        IncrementWrap "uinc_wrap", DecrementWrap "udec_wrap", SubConditional "usub_cond", SubSaturate "usub_sat",
    }
    Ordering {
        Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcquireRelease "acq_rel", SequentiallyConsistent "seq_cst",
    }
    Linkage {
        External "external", Private "private", Internal "internal", AvailableExternally "available_externally",
        LinkOnce "linkonce", LinkOnceOdr "linkonce_odr", Weak "weak", WeakOdr "weak_odr", Common "common",
        Appending "appending", ExternWeak "extern_weak",
    }
        FloatType {
        Half "half", BFloat "bfloat", Float "float", Double "double",
        X86Extended "x86_fp80", Quad "fp128", DoubleDouble "ppc_fp128",
    }
    Visibility { Default "default", Hidden "hidden", Protected "protected" }
    UnnamedAddress { Global "unnamed_addr", Local "local_unnamed_addr" }
    TailCall { Tail "tail", MustTail "musttail", NoTail "notail" }
}

impl BinaryOperator {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

impl AtomicOperator {
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum
        )
    }
}
