"""Devices and buffers, in terms of NumPy arrays.

NumPy is imported where it is first needed, so that the command line starts without it.
"""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from ._builder import three_axes
from ._native import Error, Kernel, Module, NativeBuffer, NativeDevice, Target

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray

Filter: TypeAlias = Literal["linear", "nearest"]
Wrap: TypeAlias = Literal["clamp", "repeat", "mirror", "border"]
Single: TypeAlias = "ArrayLike | Buffer | Sampler | Texture"
Argument: TypeAlias = "Single | Sequence[Single]"


class KernelWarning(UserWarning):
    """Something that may have made a kernel's result other than its author meant."""


class Sampler(NamedTuple):
    """The argument for a sampler that is declared apart from any image."""

    filter: Filter = "linear"
    wrap: Wrap = "clamp"


class Texture(NamedTuple):
    """The argument for a sampled image, with the way that it is read."""

    image: NDArray[Any] | Buffer
    filter: Filter = "linear"
    wrap: Wrap = "clamp"


class _Elements(NamedTuple):
    """How the native half takes the elements of a dtype."""

    stored: np.dtype[Any]
    scalar: str
    # The last axis that elements of several scalars add.
    axis: tuple[int, ...] = ()


@cache
def _elements(dtype: np.dtype[Any]) -> _Elements:
    stored, bits = dtype.newbyteorder("<"), 8 * dtype.itemsize
    if dtype.names is not None and not dtype.hasobject:
        return _Elements(stored, "struct", (dtype.itemsize,))
    if dtype.kind == "c":
        return _Elements(stored, f"f{bits // 2}", (2,))
    # The names after `bool` are those of the `ml_dtypes` package. Kernels take 8-bit floats as bytes.
    if dtype.name in ("bool", "bfloat16") or dtype.name.startswith("float8_"):
        return _Elements(dtype, {"bool": "bool", "bfloat16": "bf16"}.get(dtype.name, "u8"))
    if dtype.kind in "iuf":
        return _Elements(stored, f"{dtype.kind}{bits}")
    raise Error(f"error: a kernel cannot take elements of dtype {dtype}")


class Buffer:
    """An array that stays on a device between launches. `Device.buffer` and `Device.zeros` make one."""

    def __init__(self, native: NativeBuffer, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._native = native
        self.shape = shape
        self.dtype = dtype

    def read(self) -> NDArray[Any]:
        """A copy of its elements."""
        import numpy as np

        return np.frombuffer(self._native.read(), self.dtype).reshape(self.shape)

    def write(self, values: ArrayLike) -> None:
        """Replaces its elements, as assigning to `array[...]` would."""
        import numpy as np

        self._native.write(np.broadcast_to(np.asarray(values, self.dtype), self.shape).tobytes())

    def address(self) -> int:
        """Its device address. From now on, each kernel that uses addresses can reach it."""
        return self._native.address()

    def __repr__(self) -> str:
        return f"<Buffer {self.shape} of {self.dtype}>"


class _Passed(NamedTuple):
    """One argument as the native half takes it, and the array that its result goes to."""

    name: str | None
    payload: tuple[str, bytes] | NativeBuffer | float | list[float] | None
    shape: tuple[int, ...] = ()
    sampler: tuple[str, str] | None = None
    array: NDArray[Any] | None = None


def _passed(name: str | None, value: Argument) -> Iterator[_Passed]:
    """A list of arrays is an array of descriptors, and gives an argument for each."""
    import numpy as np

    if isinstance(value, int | float):
        yield _Passed(name, value)
    elif isinstance(value, Buffer):
        yield _Passed(name, value._native, value.shape + _elements(value.dtype).axis)
    elif isinstance(value, Sampler):
        yield _Passed(name, None, sampler=value)
    elif isinstance(value, Texture):
        yield from (it._replace(sampler=(value.filter, value.wrap)) for it in _passed(name, value.image))
    elif isinstance(value, np.generic) and value.dtype.names is None:
        yield _Passed(name, value.item())
    elif isinstance(value, list | tuple):
        if all(isinstance(it, int | float | np.number) for it in value):
            yield _Passed(name, list(value))
        else:
            for index, element in enumerate(value):
                yield from _passed(name and f"{name}[{index}]", element)
    else:
        array = np.asarray(value)
        stored, scalar, axis = _elements(array.dtype)
        data = array.astype(stored, copy=False).tobytes()
        # Anything else has been copied, so a result that went to the array would be lost.
        is_shared = isinstance(value, np.ndarray) or array.base is not None
        yield _Passed(name, (scalar, data), array.shape + axis, array=array if is_shared else None)


def _write_back(passed: list[_Passed], changed: list[tuple[int, bytes]]) -> None:
    """Updates the arrays that a kernel changed, or none of them if a result would be lost."""
    import numpy as np

    results = []
    for index, data in changed:
        label, array = passed[index].name or index, passed[index].array
        if array is None or not array.flags.writeable:
            raise Error(f"error: the kernel changed argument {label}, which is no writable array")
        results.append((label, array, data))
    for (first, one, _), (second, other, _) in itertools.combinations(results, 2):
        if np.shares_memory(one, other):
            raise Error(f"error: the kernel changed arguments {first} and {second}, which overlap")
    for _, array, data in results:
        array[...] = np.frombuffer(data, _elements(array.dtype).stored).reshape(array.shape)


class Device:
    """Something that runs kernels. Make one and keep it, since it keeps what it has compiled.

    With no `name`, it is the likely fastest GPU, or else the built-in `cpu` device. A name is `cpu`, a
    part of a driver's name, or a position in `Device.all()`.
    """

    def __init__(self, name: str | int | None = None) -> None:
        self._native = NativeDevice(None if name is None else str(name))

    @classmethod
    def all(cls) -> list[Device]:
        """Every Vulkan device, likely fastest first, and then `cpu`."""
        devices = []
        for native in NativeDevice.all():
            devices.append(cls.__new__(cls))
            devices[-1]._native = native
        return devices

    @property
    def name(self) -> str:
        """`cpu`, or the name that the driver gives the device."""
        return self._native.name()

    @property
    def target(self) -> Target:
        """Its features and limits."""
        return self._native.target()

    def compile(self, module: Module, name: str | None = None) -> Kernel:
        """As `Kernel(module, name)`, but for this device unless the module states a target."""
        return self._native.compile(module, name)

    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = "float32") -> Buffer:
        """A buffer of zeros."""
        import numpy as np

        sizes = tuple(shape) if isinstance(shape, Iterable) else (shape,)
        stored, scalar, _ = _elements(np.dtype(dtype))
        size = math.prod(map(int, sizes)) * stored.itemsize
        if min(sizes, default=0) < 0 or size >= 2**63:
            raise Error(f"error: no buffer has the shape {shape}")
        return Buffer(self._native.zeros(scalar, size), sizes, stored)

    def buffer(self, values: ArrayLike) -> Buffer:
        """A buffer with the shape, dtype and elements of an array."""
        import numpy as np

        array = np.asarray(values)
        buffer = self.zeros(array.shape, array.dtype)
        buffer.write(array)
        return buffer

    def run(
        self,
        kernel: Kernel,
        grid: int | Sequence[int],
        arguments: Sequence[Argument] | Mapping[str, Argument] = (),
        *,
        check: bool = False,
        timeout: float | None = None,
        subgroup_size: int | None = None,
    ) -> float:
        """Runs `kernel` on a `grid` of workgroups, and returns the seconds that the device spent in it.

        The arguments are in a list, or by name in a dict. What the kernel changes is written into the
        arrays. `check` makes errors of data races, uninitialized memory and accesses beyond a buffer,
        on the `cpu` device. `timeout` is in seconds: there it is 60 by default, and 0 is none.
        """
        pairs = arguments.items() if isinstance(arguments, Mapping) else ((None, it) for it in arguments)
        passed = [it for name, value in pairs for it in _passed(name, value)]
        seconds, changed, notes = self._native.run(
            kernel, three_axes(grid), passed, check, timeout, subgroup_size
        )
        _write_back(passed, changed)
        for note in notes:
            warnings.warn(note, KernelWarning, stacklevel=2)
        return seconds

    def __repr__(self) -> str:
        return f"<Device {self.name}>"
