//! Binaries as text.

use crate::Error;

/// Gives the text of a SPIR-V module or of a DXIL container, whichever compiler made it.
///
/// ```
/// use lanec::{Compiler, Options, Source, Target};
///
/// let source = Source::new("empty.hlsl", "[numthreads(1, 1, 1)] void main() {}");
/// let output = Compiler::new().compile(&source, &Options::new(Target::Dxil))?;
/// assert!(lanec::disassemble(output.bytes())?.contains("define void @main()"));
/// # Ok::<(), lanec::Error>(())
/// ```
///
/// # Errors
///
/// If the bytes are neither, or are damaged.
pub fn disassemble(binary: &[u8]) -> Result<String, Error> {
    #[cfg(any(feature = "opencl", feature = "vulkan"))]
    if let (words @ [[0x03, 0x02, 0x23, 0x07], ..], []) = binary.as_chunks() {
        let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        let refusal = |fault| Error::new(format!("the input cannot be read as SPIR-V: {fault}"));
        return lanec_spirv::try_disassemble(&words).map_err(refusal);
    }
    cfg_select! {
        feature = "dxil" => {
            lanec_dxil::disassemble(binary).map_err(|fault| Error::new(fault.to_string()))
        }
        _ => {
            _ = binary;
            Err(Error::new("lanec was built without its feature `dxil`"))
        }
    }
}
