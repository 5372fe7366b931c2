"""Functions and structured control flow as `with` blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from ._instructions import Instructions, Operand
from ._native import Error, Type, Value

Arm = AbstractContextManager[None]


class Function(NamedTuple):
    """A function that is being built."""

    value: Value
    parameters: list[Value]


class Builder(Instructions):
    """Adds declarations to a module, and ops to its functions. `Module.builder()` makes one.

    Each instruction is a method named after it in snake case, such as `f_add` and `gl_sqrt`. A bare
    number takes the type of the integer or float beside it, and is otherwise an `I32` or an `F32`.
    Values leave a `with` block through a `variable`. An exception drops the block that it leaves.
    """

    @contextmanager
    def _until_end(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._abandon()
            raise
        self._end()

    @contextmanager
    def function(
        self, name: str, parameters: Sequence[Type] = (), result: Type = Type.VOID
    ) -> Iterator[Function]:
        """Adds a function, which need not end with a return if it has no result."""
        function = Function(*self._begin_function(name, parameters, result))
        with self._until_end():
            yield function

    @contextmanager
    def compute_kernel(self, name: str, size: int | Sequence[int]) -> Iterator[Value]:
        """Adds a compute entry point, with `size` invocations in each workgroup."""
        function = self._begin_compute_kernel(name, three_axes(size))
        with self._until_end():
            yield function

    @contextmanager
    def _case(self, number: int | None) -> Iterator[None]:
        self._begin_case(number)
        try:
            yield
        finally:
            self._end_case()

    @contextmanager
    def if_then(self, condition: Operand) -> Iterator[None]:
        """Runs the block if `condition` holds."""
        with self.if_else(condition) as (then, _), then:
            yield

    @contextmanager
    def if_else(self, condition: Operand) -> Iterator[tuple[Arm, Arm]]:
        """Gives a block for `True` and one for `False`."""
        has_then = False

        @contextmanager
        def then() -> Iterator[None]:
            nonlocal has_then
            has_then = True
            with self._case(1):
                yield

        self._begin_if(condition)
        with self._until_end():
            yield then(), self._case(None)
            if not has_then:
                self._begin_case(1)

    @contextmanager
    def switch(self, selector: Operand) -> Iterator[Callable[[int | None], Arm]]:
        """Gives `case`: `with case(3)` is the block for 3, and `with case(None)` the default."""
        self._begin_switch(selector)
        with self._until_end():
            yield self._case

    @contextmanager
    def while_loop(self, condition: Callable[[], Operand] | None = None) -> Iterator[None]:
        """Repeats the block while what `condition` builds holds, or else until a `break_`."""
        self._begin_loop()
        with self._until_end():
            if condition is not None:
                self.break_unless(condition())
            yield

    @contextmanager
    def for_range(self, start: Operand, end: Operand) -> Iterator[Value]:
        """Runs the block for each integer from `start` up to but not including `end`, as signed."""
        counter = self.variable(self.type_of(start if isinstance(start, Value) else end))
        self.store(counter, start)
        with self.while_loop(lambda: self.s_less_than(self.load(counter), end)):
            yield self.load(counter)
            self._begin_continue()
            self.store(counter, self.i_add(self.load(counter), 1))

    def load_at(self, pointer: Value, indices: Sequence[Operand]) -> Value:
        """Loads the member or element that `indices` select."""
        return self.load(self.access_chain(pointer, indices))

    def store_at(self, pointer: Value, indices: Sequence[Operand], value: Operand) -> None:
        """Stores to the member or element that `indices` select."""
        self.store(self.access_chain(pointer, indices), value)


def three_axes(size: int | Sequence[int]) -> tuple[int, int, int]:
    """One to three sizes, with 1 for the axes that are left out."""
    sizes = list(size) if isinstance(size, Iterable) else [size]
    if not 1 <= len(sizes) <= 3 or min(sizes) < 0 or max(sizes) >= 2**32:
        raise Error(f"error: expected one to three sizes of 32 bits, found {size}")
    x, y, z = [*sizes, 1, 1][:3]
    return x, y, z
