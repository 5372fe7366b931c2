"""The installed package, as a user meets it."""

import copy
import multiprocessing
import re
import runpy
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import numpy as np
import pytest

from spirelet import Device, Error, Kernel, KernelWarning, Module, Texture, Type, check_binary

ROOT = Path(__file__).parents[2]
SAXPY = ROOT / "examples" / "saxpy.mlir"

pytestmark = pytest.mark.filterwarnings("ignore:.*lavapipe")


@pytest.fixture(params=["cpu", "llvmpipe"], scope="module")
def device(request):
    return Device(request.param)


def example(name):
    return Kernel(Module.from_text((ROOT / "examples" / name).read_text()))


def kernel_of(body, element=Type.I32, size=1):
    """A module whose kernel `body` builds, given the builder and one buffer."""
    module = Module()
    b = module.builder()
    out = b.storage_buffer("out", (0, 0), [b.runtime_array_type(element)])
    with b.compute_kernel("main", size):
        body(b, out)
    return module


def test_arguments_go_by_position_or_by_name(device):
    saxpy, x, y = example("saxpy.mlir"), np.arange(100, dtype="f4"), np.ones(100, "f4")
    device.run(saxpy, 2, [2, x, y])
    device.run(saxpy, (2, 1, 1), {"y": y, "a": np.float32(0.5), "x": x})
    assert y.tolist() == (2.5 * x + 1).tolist()
    assert [it.name for it in saxpy.parameters] == ["a", "x", "y"]


def test_results_reach_views_of_any_order(device):
    a, b = np.arange(12, dtype=">f4").reshape(3, 4), np.arange(20, dtype="f4").reshape(5, 4)
    whole = np.zeros((6, 5), "f4", order="F")
    device.run(example("matmul.mlir"), (1, 1), [a, b.T, whole[::2]])
    assert whole[::2].tolist() == (a @ b.T).tolist() and not whole[1::2].any()


def test_one_array_can_be_input_and_output(device):
    x = np.ones(4, "f4")
    device.run(example("saxpy.mlir"), 1, [2, x, x])
    assert x.tolist() == [3] * 4


def test_buffers_stay_on_the_device(device):
    saxpy = device.compile(Module.from_text(SAXPY.read_text()))
    x, y = device.buffer(np.ones(8, "f4")), device.zeros(8)
    for _ in range(5):
        device.run(saxpy, 1, [2, x, y])
    assert y.read().tolist() == [10] * 8
    with pytest.raises(Error, match="another device"):
        Device("cpu").run(saxpy, 1, [2, x, y])


def test_wrong_arguments_and_lost_results_are_errors():
    saxpy, x = example("saxpy.mlir"), np.ones(4, "f4")
    with pytest.raises(Error, match="is missing `a`"):
        Device().run(saxpy, 1, {"x": x, "y": x})
    with pytest.raises(Error, match="needs elements of type f32, but got f64"):
        Device().run(saxpy, 1, [1, np.ones(4), x])
    with pytest.raises(Error, match="no writable array"):
        Device().run(saxpy, 1, [1, x, np.broadcast_to(x, 4)])
    with pytest.raises(Error, match="needs an array, but got a list"):
        Device().run(saxpy, 1, [1, x, [1.0, 2.0]])
    with pytest.raises(Error, match="cannot take elements of dtype <U1"):
        Device().run(saxpy, 1, [1, x, np.array(["a"])])
    with pytest.raises(Error, match="one to three sizes"):
        Device().run(saxpy, -1, [1, x, x])


def test_two_results_cannot_go_to_the_same_memory():
    def body(b, out):
        b.store_at(out, [0, 0], 1)
        b.store_at(b.storage_buffer("other", (0, 1), [b.runtime_array_type(Type.I32)]), [0, 0], 2)

    kernel, x = Kernel(kernel_of(body)), np.zeros(4, "i4")
    with pytest.raises(Error, match="0 and 1, which overlap"):
        Device().run(kernel, 1, [x, x[:2]])
    Device().run(kernel, 1, [x[::2], x[1::2]])
    assert x.tolist() == [1, 2, 0, 0]


def test_lists_fill_vectors_and_structured_arrays_blocks(device):
    module = Module()
    b = module.builder()
    pair = b.vector_type(Type.F32, 2)
    out = b.storage_buffer("out", (0, 0), [("count", Type.I32), ("sum", Type.F32)])
    push = b.push_constants("push", [("terms", pair)])
    with b.compute_kernel("main", 1):
        terms = b.load_at(push, [0])
        b.store_at(out, [0], b.i_add(b.load_at(out, [0]), 1))
        b.store_at(out, [1], b.dot(terms, b.composite_construct(pair, [1.0, 1.0])))
    result = np.array((6, 0), [("count", "i4"), ("sum", ">f4")])
    device.run(Kernel(module), 1, {"out": result, "terms": (2, np.float32(0.5))})
    assert result.tolist() == (7, 2.5)


def test_an_error_is_the_report_of_the_installed_command():
    text = "module {\n  spirv.Nonsense\n}\n"
    with pytest.raises(Error) as raised:
        Module.from_text(text)
    command = Path(sysconfig.get_path("scripts")) / "spirelet"
    done = subprocess.run([command, "export"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (1, f"<stdin>:{raised.value}")


def test_modules_convert_reflect_and_optimize():
    module = Module.from_binary((ROOT / "examples" / "lit.frag.spv").read_bytes())
    assert Module.from_text(module.to_text()).to_binary() == module.to_binary()
    assert module.reflect()["entry_points"][0]["name"] == "main"
    assert "Shader" in module.needs()["capabilities"] and module.lacking("vulkan1.3") == []
    check_binary(module.to_binary(), "vulkan1.3")
    with pytest.raises(Error, match="word"):
        check_binary(module.to_binary()[:-4])
    smaller = copy.copy(module)
    smaller.run_passes("canonicalize, cse")
    smaller.optimize("size")
    assert len(smaller.to_binary(strip_debug=True)) < len(module.to_binary(strip_debug=True))


def test_control_flow_is_built_with_with_blocks(device):
    def body(b, out):
        with b.for_range(0, 10) as i:
            with b.if_then(b.i_equal(i, 1)):
                b.continue_()
            with b.if_then(b.i_equal(i, 5)):
                b.break_()
            with b.switch(i) as case:
                with case(2):
                    b.store_at(out, [0, i], 20)
                with case(None):
                    b.store_at(out, [0, i], b.i_add(i, 100))
        with b.if_else(False) as (_, otherwise), otherwise:
            b.store_at(out, [0, 5], 50)
        with b.while_loop(lambda: b.s_less_than(b.load_at(out, [0, 6]), 7)):
            b.atomic_i_add(b.access_chain(out, [0, 6]), "Device", "None", 3)

    out = np.zeros(7, "i4")
    device.run(Kernel(kernel_of(body)), 1, [out])
    assert out.tolist() == [100, 0, 20, 103, 104, 50, 9]


def test_functions_textures_constants_and_prints(device, capsys):
    module = Module()
    b = module.builder()
    scale, photo = b.spec_constant("scale", 0, 1.0), b.texture("photo", (0, 0), Type.F32)
    with b.function("scaled", [Type.F32], Type.F32) as scaled:
        b.return_value(b.f_mul(scaled.parameters[0], scale))
    with b.compute_kernel("main", 1):
        place = b.composite_construct(b.vector_type(Type.F32, 2), [0.5, 0.5])
        texel = b.image_sample_explicit_lod(b.vector_type(Type.F32, 4), b.load(photo), place, ("Lod", [0.0]))
        b.debug_printf("%.1f\n", [b.function_call(scaled.value, [b.composite_extract(texel, [0])])])
    kernel, pixels = Kernel(module).with_constant("scale", 10), np.array([[1, 2.001]])
    device.run(kernel, 1, {"photo": pixels})
    device.run(kernel, 1, {"photo": Texture(pixels, "nearest")})
    assert capsys.readouterr().out == "15.0\n20.0\n"
    assert pixels.tolist() == [[1, 2.001]]


def test_raw_blocks_take_arguments(device):
    def body(b, out):
        selector, arm, merge = b.load_at(out, [0, 0]), b.add_block(), b.add_block([Type.I32])
        b.selection_merge(merge)
        b.branch_switch(selector, (merge, [5]), [(3, arm, [])])
        b.switch_to_block(arm)
        b.branch(merge, [30])
        b.switch_to_block(merge)
        b.store_at(out, [0, 0], b.block_arguments(merge)[0])

    kernel, found = Kernel(kernel_of(body)), np.array([[3], [4]], "i4")
    for row in found:
        device.run(kernel, 1, [row])
    assert found.tolist() == [[30], [5]]


def test_cooperative_matrices_multiply():
    module = Module(memory="Vulkan")
    b = module.builder()
    buffers = [b.storage_buffer(f"m{i}", (0, i), [b.runtime_array_type(Type.F32)]) for i in range(3)]
    uses = ["MatrixAKHR", "MatrixBKHR", "MatrixAccumulatorKHR"]
    types = [b.cooperative_matrix_type(Type.F32, (8, 8), "Subgroup", use) for use in uses]
    with b.compute_kernel("main", 32):
        starts = [b.access_chain(buffer, [0, 0]) for buffer in buffers]
        loaded = [b.cooperative_matrix_load_khr(*it, 0, 8) for it in zip(types, starts, strict=True)]
        b.cooperative_matrix_store_khr(starts[2], b.cooperative_matrix_mul_add_khr(*loaded), 0, 8)
    x, y, z = np.arange(192, dtype="f4").reshape(3, 8, 8)
    wanted = x @ y + z
    Device("cpu").run(Kernel(module), 1, [x, y, z])
    assert z.tolist() == wanted.tolist()


def test_code_cannot_slip_between_arms_or_branch_in_python():
    def stray(b, out):
        with b.if_else(True):
            b.load(out)

    with pytest.raises(Error, match="inside an arm"):
        kernel_of(stray)
    with pytest.raises(TypeError, match="if_then"):
        kernel_of(lambda b, out: bool(b.i_equal(1, 2)))
    foreign = Module().builder().global_variable("g", Type.I32, "Private")
    with pytest.raises(Error, match="another module"):
        kernel_of(lambda b, out: b.load(foreign))


def test_a_failed_block_is_dropped_and_names_its_line():
    module = Module()
    b = module.builder()
    with pytest.raises(Error, match=r"shader\.dsl:7:3"), b.compute_kernel("broken", 1):
        b.set_location("shader.dsl", 7, 3)
        b.f_add(1.0, 1)
    assert "broken" not in module.to_text()


def test_the_cpu_device_warns_or_checks():
    def beyond(b, out):
        b.store_at(out, [0, 9], 1)

    kernel, out = Kernel(kernel_of(beyond)), np.zeros(1, "i4")
    with pytest.warns(KernelWarning):
        Device("cpu").run(kernel, 1, [out])
    with pytest.raises(Error):
        Device("cpu").run(kernel, 1, [out], check=True)


def test_other_threads_run_while_a_kernel_does():
    """The kernel ends only when a Python thread, which it first waits to see, has written a flag."""

    def wait(b, out):
        b.atomic_store(b.access_chain(out, [0, 0]), "Device", "None", 1)
        with b.while_loop(lambda: b.i_equal(b.atomic_load(b.access_chain(out, [0, 1]), "Device", "None"), 0)):
            pass

    def answer():
        while not flags.read()[0]:
            pass
        flags.write([1, 1])

    device = Device("cpu")
    flags = device.zeros(2, "i4")
    threading.Thread(target=answer, daemon=True).start()
    device.run(Kernel(kernel_of(wait)), 1, [flags])
    assert flags.read().tolist() == [1, 1]


def count_invocations():
    """A kernel with a loop and many workgroups, which the CPU device spreads over its threads."""

    def body(b, out):
        with b.for_range(0, 2):
            b.atomic_i_add(b.access_chain(out, [0, 0]), "Device", "None", 1)

    out = np.zeros(1, "i4")
    Device("cpu").run(Kernel(kernel_of(body, size=64)), 256, [out])
    return int(out[0]) // 2


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_runs_kernels():
    assert count_invocations() == 64 * 256
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(count_invocations) == 64 * 256


def test_the_first_example_of_each_page_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    for page in ["docs/python.md", "python/README.md"]:
        names = {}
        exec(re.search(r"```python\n(.*?)```", Path(page).read_text(), re.DOTALL)[1], names)
        assert names["y"].tolist() == [3.5] * 1000


def test_the_worked_example_runs_and_is_the_one_in_the_manual(capsys):
    path = ROOT / "python" / "examples" / "expressions.py"
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out == "the kernel agrees with NumPy\n"
    assert path.read_text() in (ROOT / "docs" / "python.md").read_text()


def test_the_command_starts_without_numpy():
    script = "import sys, spirelet.__main__; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
