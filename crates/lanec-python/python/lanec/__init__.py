"""A fast GPU compiler: OpenCL C, LLVM IR and HLSL to SPIR-V, DXIL and AMDGPU."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from . import _native

__all__ = ["CompileError", "CompileWarning", "Diagnostic", "compile"]
__version__ = _native.VERSION


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. It prints with the source's excerpt, as the command shows it."""

    severity: Literal["error", "warning"]
    name: str | None
    """The name of a warning, as `-Wno-NAME` takes it."""
    message: str
    file: str | None
    line: int | None
    """Lines and columns count from 1."""
    column: int | None
    rendered: str

    def __str__(self) -> str:
        return self.rendered.rstrip()


class CompileError(Exception):
    """The source does not compile. `diagnostics` holds its errors and its warnings."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class CompileWarning(UserWarning):
    """The source compiles, but may not mean what it says."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def compile(
    source: str | bytes | bytearray | memoryview,
    target: str,
    *,
    name: str | os.PathLike[str] = "source.cl",
    language: Literal["opencl", "llvm", "spirv", "hlsl"] | None = None,
    emit: Literal["binary", "asm", "llvm", "ir", "preprocessed"] = "binary",
    backend: Literal["llvm", "native"] = "llvm",
    entry: str | None = None,
    defines: Mapping[str, str | int | float] | None = None,
    include_folders: Iterable[str | os.PathLike[str]] = (),
    optimization: Literal[0, 1, 2, 3] | None = None,
    options: str | Sequence[str] = (),
    dxc_flags: Sequence[str] = (),
) -> bytes:
    """Compiles one source. Other threads run meanwhile, and may compile too.

    Args:
        source: The program itself, as text or as a binary.
        target: `"opencl"`, `"gfx1100"`, `"vulkan"`, or another name that `lanec targets` lists.
        name: What diagnostics call the source. Its extension tells the language, and its folder is
            the first that `#include` searches.
        language: The source's language, in place of what the extension tells.
        emit: The form of the output. Text is UTF-8.
        backend: What makes AMDGPU machine code. `"native"` needs no libLLVM, and serves gfx11.
        entry: The one kernel or shader to compile.
        defines: Macros with their bodies. `True` is 1 and `False` is 0.
        include_folders: More folders for `#include` to search.
        optimization: The optimiser's effort.
        options: OpenCL's and clang's options, as a list or as one string for `clBuildProgram`.
        dxc_flags: DXC's flags.

    Raises:
        CompileError: If the source is wrong, or needs what the target lacks.
        ValueError: If the target or an option is unknown.

    Warns:
        CompileWarning: For each of the compiler's warnings.
    """
    if isinstance(include_folders, str):
        raise TypeError("include_folders takes a list of folders, not one string")
    request: dict[str, object] = {
        "target": target,
        "name": name,
        "language": language,
        "emit": emit,
        "backend": backend,
        "entry": entry,
        "defines": [
            (macro, str(int(body) if isinstance(body, bool) else body))
            for macro, body in (defines or {}).items()
        ],
        "include_folders": list(include_folders),
        "optimization": optimization,
        "options_text": options if isinstance(options, str) else "",
        "options": () if isinstance(options, str) else options,
        "dxc_flags": dxc_flags,
    }
    contents = source.encode() if isinstance(source, str) else memoryview(source).tobytes()
    output, reports = _native.compile(contents, request)
    diagnostics = [Diagnostic(**report) for report in reports]
    if output is None:
        raise CompileError(diagnostics)
    for diagnostic in diagnostics:
        warnings.warn(CompileWarning(diagnostic), stacklevel=2)
    return output
