"""Build, optimize, check and run SPIR-V, with no LLVM and no driver."""

from ._builder import Builder, Function
from ._device import Buffer, Device, KernelWarning, Sampler, Texture
from ._native import Block, Error, Kernel, Module, Parameter, Target, Type, Value, __version__, check_binary

__all__ = [
    "Block",
    "Buffer",
    "Builder",
    "Device",
    "Error",
    "Function",
    "Kernel",
    "KernelWarning",
    "Module",
    "Parameter",
    "Sampler",
    "Target",
    "Texture",
    "Type",
    "Value",
    "__version__",
    "check_binary",
]
