//! Contexts, modules and their globals. Each wrapper owns its reference or borrows from the owner.

use std::cell::RefCell;
use std::ffi::{c_int, c_uint};
use std::path::Path;
use std::ptr::null_mut;

use super::api::{Api, Ref, c_string, copy_text};
use crate::Error;

const SEVERITY_ERROR: c_int = 0;
const SEVERITY_WARNING: c_int = 1;
const VERIFIER_RETURNS_STATUS: c_int = 2;
const FLAG_MUST_AGREE: c_int = 0;
const INTERNAL_LINKAGE: c_int = 8;
const INTEGER_TYPE: c_int = 8;
const FUNCTION_INDEX: c_uint = !0;
const KERNEL_CONVENTIONS: [c_uint; 2] = [76, 91];
/// LLVM's numbers for the calling conventions `amdgpu_vs`, `_gs`, `_ps`, `_cs`, `_hs`, `_ls` and
/// `_es`.
const SHADER_CONVENTIONS: [c_uint; 7] = [87, 88, 89, 90, 93, 95, 96];

pub(crate) struct Context<'a> {
    api: &'a Api,
    raw: Ref,
    diagnostics: RefCell<Vec<(c_int, String)>>,
}

extern "C" fn on_diagnostic(diagnostic: Ref, context: Ref) {
    // SAFETY: `context` is the `Context` that registered this handler, and LLVM calls it on that
    // one's thread.
    unsafe {
        let Context { api, diagnostics, .. } = &*context.cast::<Context>();
        let message = api.take_message((api.GetDiagInfoDescription)(diagnostic));
        diagnostics
            .borrow_mut()
            .push(((api.GetDiagInfoSeverity)(diagnostic), message.trim_end().to_owned()));
    }
}

impl<'a> Context<'a> {
    /// Runs `work` in a fresh context, which stays in one place for its diagnostic handler.
    pub(crate) fn with<T>(api: &'a Api, work: impl FnOnce(&Context<'a>) -> T) -> T {
        // SAFETY: modules borrow the context, so none outlives `work`.
        unsafe {
            let context =
                Context { api, raw: (api.ContextCreate)(), diagnostics: RefCell::default() };
            (api.ContextSetDiagnosticHandler)(
                context.raw,
                on_diagnostic,
                (&raw const context).cast_mut().cast(),
            );
            let result = work(&context);
            (api.ContextDispose)(context.raw);
            result
        }
    }

    fn messages(&self, wanted: c_int) -> Vec<String> {
        self.diagnostics
            .borrow()
            .iter()
            .filter(|(severity, _)| *severity == wanted)
            .map(|it| it.1.clone())
            .collect()
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        self.messages(SEVERITY_WARNING)
    }

    /// Fails if a call did, or if LLVM has reported an error.
    pub(super) fn check(&self, status: c_int, message: String) -> Result<(), Error> {
        let mut errors = self.messages(SEVERITY_ERROR);
        if status == 0 && errors.is_empty() {
            return Ok(());
        }
        errors.push(message);
        Err(Error::Llvm(errors.join("\n").trim().to_owned()))
    }

    /// Reads text or bitcode.
    pub(crate) fn parse(&self, bytes: &[u8]) -> Result<Module<'_>, Error> {
        let api = self.api;
        let mut raw = null_mut();
        let mut message = null_mut();
        // SAFETY: the parser takes over the buffer, which is a copy with the zero byte that it
        // needs.
        unsafe {
            let buffer = (api.CreateMemoryBufferWithMemoryRangeCopy)(
                bytes.as_ptr(),
                bytes.len(),
                c"module".as_ptr(),
            );
            let status = (api.ParseIRInContext)(self.raw, buffer, &mut raw, &mut message);
            self.check(status, api.take_message(message))?;
        }
        Ok(Module { context: self, raw })
    }
}

pub(crate) struct Module<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) raw: Ref,
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: the module is ours.
        unsafe { (self.context.api.DisposeModule)(self.raw) }
    }
}

impl Module<'_> {
    pub(crate) fn text(&self) -> String {
        let api = self.context.api;
        // SAFETY: the module is live, and the string is given to us.
        unsafe { api.take_message((api.PrintModuleToString)(self.raw)) }
    }

    pub(crate) fn triple(&self) -> String {
        // SAFETY: the module is live and holds the string.
        unsafe { copy_text((self.context.api.GetTarget)(self.raw)) }
    }

    pub(crate) fn verify(&self) -> Result<(), Error> {
        let api = self.context.api;
        let mut message = null_mut();
        // SAFETY: the module is live, and the message is given to us.
        unsafe {
            let status = (api.VerifyModule)(self.raw, VERIFIER_RETURNS_STATUS, &mut message);
            self.context.check(status, api.take_message(message))
        }
    }

    /// The value of an integer module flag, which is set to `default` if it is absent.
    pub(crate) fn flag_or_insert(&mut self, key: &str, default: u64) -> u64 {
        let Context { api, raw: context, .. } = *self.context;
        // SAFETY: the module is live, and an operand is read only once it is known to be there and
        // an integer.
        unsafe {
            let flag = (api.GetModuleFlag)(self.raw, key.as_ptr(), key.len());
            if flag.is_null() {
                let value = (api.ValueAsMetadata)((api.ConstInt)(
                    (api.Int32TypeInContext)(context),
                    default,
                    0,
                ));
                (api.AddModuleFlag)(self.raw, FLAG_MUST_AGREE, key.as_ptr(), key.len(), value);
                return default;
            }
            let flag = (api.MetadataAsValue)(context, flag);
            let operand = if (api.GetNumOperands)(flag) == 1 {
                (api.GetOperand)(flag, 0)
            } else {
                null_mut()
            };
            if (api.IsAConstantInt)(operand).is_null() {
                default
            } else {
                (api.ConstIntGetZExtValue)(operand)
            }
        }
    }

    pub(crate) fn link(&mut self, other: Module) -> Result<(), Error> {
        let other = std::mem::ManuallyDrop::new(other);
        // SAFETY: both modules are live, and the linker takes over the second.
        let status = unsafe { (self.context.api.LinkModules2)(self.raw, other.raw) };
        self.context.check(status, String::new())
    }

    /// Links a bitcode library. Of its `linkonce` functions, only those that are needed are even
    /// decoded.
    pub(crate) fn link_library(&mut self, path: &Path) -> Result<(), Error> {
        let api = self.context.api;
        let name = c_string(path.as_os_str().as_encoded_bytes())?;
        let (mut buffer, mut library, mut message) = (null_mut(), null_mut(), null_mut());
        let unusable =
            |error| Error::Unavailable(format!("cannot read {}: {error}", path.display()));
        // SAFETY: the library takes over the buffer, and the linker takes over the library.
        unsafe {
            let status = (api.CreateMemoryBufferWithContentsOfFile)(
                name.as_ptr(),
                &mut buffer,
                &mut message,
            );
            self.context.check(status, api.take_message(message)).map_err(unusable)?;
            let status = (api.GetBitcodeModuleInContext2)(self.context.raw, buffer, &mut library);
            self.context.check(status, String::new()).map_err(unusable)?;
            (api.SetTarget)(library, (api.GetTarget)(self.raw));
            (api.SetDataLayout)(library, (api.GetDataLayoutStr)(self.raw));
            self.context.check((api.LinkModules2)(self.raw, library), String::new())
        }
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = Global<'_>> {
        self.globals(self.context.api.GetFirstFunction, self.context.api.GetNextFunction, true)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Global<'_>> {
        self.globals(self.context.api.GetFirstGlobal, self.context.api.GetNextGlobal, false)
    }

    fn globals(
        &self,
        first: Step,
        next: Step,
        is_function: bool,
    ) -> impl Iterator<Item = Global<'_>> {
        // SAFETY: no global is removed while the module is borrowed.
        let step = |step: Step, from| Some(unsafe { step(from) }).filter(|raw| !raw.is_null());
        std::iter::successors(step(first, self.raw), move |&raw| step(next, raw))
            .map(move |raw| Global { api: self.context.api, raw, is_function })
    }
}

type Step = unsafe extern "C" fn(Ref) -> Ref;

pub(crate) struct Global<'a> {
    api: &'a Api,
    raw: Ref,
    is_function: bool,
}

impl Global<'_> {
    pub(crate) fn name(&self) -> String {
        // SAFETY: the global is live.
        unsafe { name_of(self.api, self.raw) }
    }

    /// The parameters that LLVM passes in SGPRs, if this is a kernel or a shader. One with no name
    /// is known by its position.
    pub(crate) fn scalar_parameters(&self) -> Option<Vec<String>> {
        assert!(self.is_function);
        let api = self.api;
        let in_register = "inreg";
        // SAFETY: this is a live function, and each index is that of a parameter. Attributes count
        // them from 1.
        unsafe {
            let convention = (api.GetFunctionCallConv)(self.raw);
            let is_kernel = KERNEL_CONVENTIONS.contains(&convention);
            let kind = (api.GetEnumAttributeKindForName)(in_register.as_ptr(), in_register.len());
            let is_scalar = |index: &c_uint| {
                is_kernel || !(api.GetEnumAttributeAtIndex)(self.raw, index + 1, kind).is_null()
            };
            let name = |index| {
                Some(name_of(api, (api.GetParam)(self.raw, index))).filter(|name| !name.is_empty())
            };
            let names = (0..(api.CountParams)(self.raw))
                .filter(is_scalar)
                .map(|at| name(at).unwrap_or(format!("#{at}")));
            (is_kernel || SHADER_CONVENTIONS.contains(&convention)).then(|| names.collect())
        }
    }

    pub(crate) fn is_defined(&self) -> bool {
        // SAFETY: the global is live.
        unsafe { (self.api.IsDeclaration)(self.raw) == 0 }
    }

    pub(crate) fn is_used(&self) -> bool {
        // SAFETY: the global is live.
        unsafe { !(self.api.GetFirstUse)(self.raw).is_null() }
    }

    pub(crate) fn internalise(&self) {
        // SAFETY: the global is live.
        unsafe { (self.api.SetLinkage)(self.raw, INTERNAL_LINKAGE) }
    }

    /// Makes an integer variable a constant. Any other global is left as it is.
    pub(crate) fn define_constant(&self, value: u64) {
        // SAFETY: only a variable has an integer as its value type.
        unsafe {
            let ty = (self.api.GlobalGetValueType)(self.raw);
            if (self.api.GetTypeKind)(ty) == INTEGER_TYPE {
                (self.api.SetInitializer)(self.raw, (self.api.ConstInt)(ty, value, 0));
                (self.api.SetGlobalConstant)(self.raw, 1);
            }
        }
    }

    pub(crate) fn attribute(&self, key: &str) -> Option<String> {
        assert!(self.is_function);
        let mut length = 0;
        // SAFETY: this is a live function, and LLVM gives the value's length.
        unsafe {
            let found = (self.api.GetStringAttributeAtIndex)(
                self.raw,
                FUNCTION_INDEX,
                key.as_ptr(),
                key.len() as c_uint,
            );
            (!found.is_null()).then(|| {
                copy_bytes((self.api.GetStringAttributeValue)(found, &mut length), length as usize)
            })
        }
    }

    pub(crate) fn set_attribute(&self, key: &str, value: &str) -> Result<(), Error> {
        assert!(self.is_function);
        let (key, value) = (c_string(key)?, c_string(value)?);
        // SAFETY: this is a live function, and LLVM copies both strings.
        unsafe {
            (self.api.AddTargetDependentFunctionAttr)(self.raw, key.as_ptr(), value.as_ptr())
        };
        Ok(())
    }
}

/// # Safety
/// `value` is live.
unsafe fn name_of(api: &Api, value: Ref) -> String {
    let mut length = 0;
    // SAFETY: by the contract above, and LLVM gives the name's length.
    unsafe { copy_bytes((api.GetValueName2)(value, &mut length), length) }
}

/// # Safety
/// `start` points to `length` bytes.
unsafe fn copy_bytes(start: *const u8, length: usize) -> String {
    String::from_utf8_lossy(if length == 0 {
        &[]
    } else {
        // SAFETY: by the contract above. Only an empty string may be null.
        unsafe { std::slice::from_raw_parts(start, length) }
    })
    .into()
}
