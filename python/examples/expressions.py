"""Compiles an expression over arrays to a kernel, and checks its result against NumPy.

The language is a part of Python's own: numbers, arrays by name, + - * / and unary minus, whole powers,
comparisons, `a if condition else b`, and a few functions.
"""

import ast

import numpy as np
from numpy.typing import NDArray

from spirelet import Builder, Device, Kernel, Module, Type, Value

BLOCK = 64
OPERATORS = {
    ast.Add: Builder.f_add,
    ast.Sub: Builder.f_sub,
    ast.Mult: Builder.f_mul,
    ast.Div: Builder.f_div,
    ast.Lt: Builder.f_ord_less_than,
    ast.Gt: Builder.f_ord_greater_than,
}
FUNCTIONS = {"abs": Builder.gl_f_abs, "exp": Builder.gl_exp, "sin": Builder.gl_sin, "sqrt": Builder.gl_sqrt}


def emit(b: Builder, node: ast.expr, elements: dict[str, Value]) -> Value:
    """Builds the code for one element of an expression's result."""
    b.set_location("<expression>", node.lineno, node.col_offset + 1)
    match node:
        case ast.Constant(int() | float() as number):
            return b.float_constant(Type.F32, number)
        case ast.Name(name):
            return elements[name]
        case ast.UnaryOp(ast.USub(), operand):
            return b.f_negate(emit(b, operand, elements))
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(count))):
            factor, product = emit(b, base, elements), b.variable(Type.F32)
            b.store(product, 1.0)
            with b.for_range(0, count):
                b.store(product, b.f_mul(b.load(product), factor))
            return b.load(product)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in OPERATORS:
            return OPERATORS[type(op)](b, emit(b, left, elements), emit(b, right, elements))
        case ast.Call(ast.Name(name), [operand], []) if name in FUNCTIONS:
            return FUNCTIONS[name](b, emit(b, operand, elements))
        case ast.IfExp(condition, if_true, if_false):
            chosen = b.variable(Type.F32)
            with b.if_else(emit(b, condition, elements)) as (then, otherwise):
                with then:
                    b.store(chosen, emit(b, if_true, elements))
                with otherwise:
                    b.store(chosen, emit(b, if_false, elements))
            return b.load(chosen)
    raise SyntaxError(f"the language has no `{ast.unparse(node)}`")


def compile_expression(text: str, names: list[str]) -> Kernel:
    """A kernel that takes an array for each name, and then one for the result."""
    module = Module()
    b = module.builder()
    floats = b.runtime_array_type(Type.F32)
    arrays = {name: b.storage_buffer(name, (0, binding), [floats]) for binding, name in enumerate(names)}
    result = b.storage_buffer("result", (0, len(names)), [floats])
    with b.compute_kernel("evaluate", BLOCK):
        i, _, _ = b.load_ids("GlobalInvocationId")
        with b.if_then(b.u_less_than(i, b.array_length(result, 0))):
            elements = {name: b.load_at(array, [0, i]) for name, array in arrays.items()}
            b.store_at(result, [0, i], emit(b, ast.parse(text, mode="eval").body, elements))
    # This turns the variables into values.
    module.optimize()
    return Kernel(module)


def evaluate(device: Device, text: str, **arrays: NDArray[np.float32]) -> NDArray[np.float32]:
    result = np.zeros_like(next(iter(arrays.values())))
    workgroups = (result.size + BLOCK - 1) // BLOCK
    device.run(compile_expression(text, list(arrays)), workgroups, [*arrays.values(), result])
    return result


def main() -> None:
    x, y = np.random.default_rng(0).uniform(-2, 2, (2, 1000)).astype(np.float32)
    found = evaluate(Device(), "sqrt(x**2 + y**2) if x > y else exp(-abs(x)) * sin(y) / 2", x=x, y=y)
    wanted = np.where(x > y, np.sqrt(x**2 + y**2), np.exp(-abs(x)) * np.sin(y) / 2)
    np.testing.assert_allclose(found, wanted, atol=1e-3)
    print("the kernel agrees with NumPy")


if __name__ == "__main__":
    main()
