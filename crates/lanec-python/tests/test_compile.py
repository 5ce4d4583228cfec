"""The installed wheel, by what its modules compute on PoCL and by what it raises."""

import pickle
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lanec
import numpy
import pyopencl
import pytest

SCALE = "kernel void k(global int *x) { x[get_global_id(0)] *= FACTOR; }"


def run(module):
    context = pyopencl.create_some_context(interactive=False)
    queue = pyopencl.CommandQueue(context)
    values = numpy.arange(4, dtype=numpy.int32)
    buffer = pyopencl.Buffer(context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    pyopencl.Program(context, module).build().k(queue, values.shape, None, buffer)
    pyopencl.enqueue_copy(queue, values, buffer)
    return values.tolist()


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text()
    example = next(it for it in re.findall(r"```python\n(.*?)```", manual, re.S) if "cl." in it)
    names = {}
    exec(example, names)
    assert names["x"].get().tolist() == [0, 3, 6, 9]


@pytest.mark.parametrize(
    "arguments",
    [
        {"defines": {"FACTOR": "2 + ONE", "ONE": True}},
        {"options": '-cl-std=CL2.0 -D "FACTOR=1 + 2"'},
        {"options": ["-D", "FACTOR=1 + 2"], "optimization": 0},
    ],
)
def test_options_reach_the_compiler(arguments):
    assert run(lanec.compile(SCALE, "opencl", **arguments)) == [0, 3, 6, 9]


def test_includes_come_from_the_folders_and_from_beside_the_name(tmp_path):
    (tmp_path / "factor.h").write_text("#define FACTOR 5")
    source = f'#include "factor.h"\n{SCALE}'
    assert run(lanec.compile(source, "opencl", include_folders=[tmp_path])) == [0, 5, 10, 15]
    assert run(lanec.compile(source, "opencl", name=tmp_path / "k.cl")) == [0, 5, 10, 15]


def test_each_language_is_taken():
    module = lanec.compile(SCALE, "opencl", defines={"FACTOR": 2})
    text = lanec.compile(bytearray(module), "llvm", language="spirv").decode()
    assert run(lanec.compile(text, "opencl", name="k.ll")) == [0, 2, 4, 6]
    assert b"s_endpgm" in lanec.compile(text, "gfx1100", language="llvm", emit="asm")
    shader = "[numthreads(1, 1, 1)] void a() {} [numthreads(1, 1, 1)] void b() {}"
    signed = lanec.compile(shader, "dxil", language="hlsl", entry="b", dxc_flags=["-T", "cs_6_0"])
    assert signed.startswith(b"DXBC")


def test_an_error_has_its_diagnostics_and_survives_pickling():
    with pytest.raises(lanec.CompileError) as raised:
        lanec.compile("// é\n" + SCALE, "opencl", name="scale.cl")
    error = pickle.loads(pickle.dumps(raised.value))
    (first,) = error.diagnostics
    assert (first.severity, first.file, first.line, first.column) == ("error", "scale.cl", 2, 55)
    assert first.message == "`FACTOR` is not declared"
    assert SCALE in str(error)


def test_a_warning_is_pythons():
    source = "__attribute__((nonesuch)) kernel void k() {}"
    with pytest.warns(lanec.CompileWarning, match="nonesuch") as caught:
        lanec.compile(source, "opencl")
    assert caught[0].message.diagnostic.name == "unknown-attributes"
    assert caught[0].filename == __file__
    with pytest.raises(lanec.CompileError):
        lanec.compile(source, "opencl", options="-Werror")


@pytest.mark.parametrize(
    ("arguments", "kind", "part"),
    [
        ({"target": "gfx1"}, ValueError, "gfx1"),
        ({"options": "-cl-nonesuch"}, ValueError, "-cl-nonesuch"),
        ({"options": '-D "A'}, ValueError, "quot"),
        ({"language": "cuda"}, ValueError, "cuda"),
        ({"emit": "elf"}, ValueError, "elf"),
        ({"source": 3}, TypeError, "int"),
        ({"include_folders": "folder"}, TypeError, "list"),
        ({"dxc_flags": "-Zi"}, TypeError, "dxc_flags"),
    ],
)
def test_a_wrong_argument_is_named(arguments, kind, part):
    with pytest.raises(kind, match=part):
        lanec.compile(**{"source": SCALE, "target": "opencl", **arguments})


def test_other_threads_run_during_a_compilation():
    kernels = (SCALE.replace("k(", f"k{index}(") for index in range(5000))
    source = "#define FACTOR 3\n" + "\n".join(kernels)
    started = threading.Event()

    def work():
        started.set()
        lanec.compile(source, "opencl")

    turns = 0
    with ThreadPoolExecutor() as pool:
        future = pool.submit(work)
        started.wait()
        while not future.done():
            turns += 1
            time.sleep(0)
        future.result()
    # A thread that kept the interpreter's lock would allow a turn or two before and after.
    assert turns > 20


def test_the_native_back_end_can_be_chosen():
    arguments = {"defines": {"FACTOR": 3}, "backend": "native"}
    assert lanec.compile(SCALE, "gfx1100", **arguments).startswith(b"\x7fELF")
    with pytest.raises(lanec.CompileError, match="--backend llvm"):
        lanec.compile(SCALE, "gfx90a", **arguments)
