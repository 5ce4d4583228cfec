//! Target machines, which optimise modules and generate their code.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::Arc;

use super::api::{Api, Ref, c_string, copy_text};
use super::{Entry, Module};
use crate::{Error, Target};

const DEFAULT_LEVEL: c_int = 2;
const POSITION_INDEPENDENT: c_int = 2;
const DEFAULT_CODE_MODEL: c_int = 0;

pub(crate) struct Machine {
    api: Arc<Api>,
    raw: Ref,
}

// SAFETY: a target machine belongs to no thread, and every use takes `&mut self`.
unsafe impl Send for Machine {}

impl Drop for Machine {
    fn drop(&mut self) {
        if let Ok(_entry) = Entry::new() {
            // SAFETY: the machine is ours, and LLVM's statics are still there.
            unsafe { (self.api.DisposeTargetMachine)(self.raw) }
        }
    }
}

impl Machine {
    pub(crate) fn new(api: Arc<Api>, triple: &str, target: &Target) -> Result<Machine, Error> {
        // LLVM would go on with a processor that it does not know, and generate code for none.
        let (name, needed) = (target.processor().name, target.processor().oldest_llvm());
        if api.major_version() < needed {
            return Err(Error::Unavailable(format!("{name} needs LLVM {needed} or later")));
        }
        let (triple, processor) = (c_string(triple)?, c_string(name)?);
        let features = c_string(target.llvm_features())?;
        let (mut kind, mut message) = (null_mut(), null_mut());
        // SAFETY: the strings outlive the calls, and `kind` is used only if it was found.
        let raw = unsafe {
            if (api.GetTargetFromTriple)(triple.as_ptr(), &mut kind, &mut message) != 0 {
                return Err(Error::Llvm(api.take_message(message)));
            }
            let [triple, processor, features] =
                [&triple, &processor, &features].map(|text| text.as_ptr());
            (api.CreateTargetMachine)(
                kind,
                triple,
                processor,
                features,
                DEFAULT_LEVEL,
                POSITION_INDEPENDENT,
                DEFAULT_CODE_MODEL,
            )
        };
        Ok(Machine { api, raw })
    }

    pub(crate) fn major_version(&self) -> u32 {
        self.api.major_version()
    }

    /// Gives the module a triple and this machine's data layout.
    pub(crate) fn adopt(&mut self, module: &mut Module, triple: &str) -> Result<(), Error> {
        let api = &self.api;
        let triple = c_string(triple)?;
        // SAFETY: the module copies both.
        unsafe {
            (api.SetTarget)(module.raw, triple.as_ptr());
            let layout = (api.CreateTargetDataLayout)(self.raw);
            (api.SetModuleDataLayout)(module.raw, layout);
            (api.DisposeTargetData)(layout);
        }
        Ok(())
    }

    pub(crate) fn run_passes(&mut self, module: &mut Module, passes: &str) -> Result<(), Error> {
        let api = &self.api;
        let passes = c_string(passes)?;
        // SAFETY: the options and the error's message are each freed once.
        unsafe {
            let options = (api.CreatePassBuilderOptions)();
            let error = (api.RunPasses)(module.raw, passes.as_ptr(), self.raw, options);
            (api.DisposePassBuilderOptions)(options);
            if error.is_null() {
                return module.context.check(0, String::new());
            }
            let message = (api.GetErrorMessage)(error);
            let text = copy_text(message);
            (api.DisposeErrorMessage)(message);
            Err(Error::Llvm(text))
        }
    }

    /// Generates a relocatable object, or else assembly.
    pub(crate) fn emit(&mut self, module: Module, as_object: bool) -> Result<Vec<u8>, Error> {
        let api = &self.api;
        let mut buffer = null_mut();
        let mut message = null_mut();
        let mut bytes = Vec::new();
        // SAFETY: the buffer is copied before it is freed.
        unsafe {
            let status = (api.TargetMachineEmitToMemoryBuffer)(
                self.raw,
                module.raw,
                as_object.into(),
                &mut message,
                &mut buffer,
            );
            if !buffer.is_null() {
                bytes = std::slice::from_raw_parts(
                    (api.GetBufferStart)(buffer),
                    (api.GetBufferSize)(buffer),
                )
                .to_vec();
                (api.DisposeMemoryBuffer)(buffer);
            }
            module.context.check(status, api.take_message(message)).map(|()| bytes)
        }
    }
}
