"""Reading a function's code: the outside names that it uses, and its place in the source."""

import builtins
import dis
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType


def outside_values(function: FunctionType) -> Iterator[tuple[str, object, str]]:
    """List what a function reads from outside: the name, its value, and where it is read.

    A module's attribute is named in full, as in `math.floor`.
    """
    enclosed = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            enclosed[name] = cell.cell_contents
    known = vars(builtins) | function.__globals__
    for code in nested_code(function.__code__):
        steps = list(dis.get_instructions(code))
        for index, step in enumerate(steps):
            name = step.argval
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in known:
                value = known[name]
            elif step.opname == "LOAD_DEREF" and name in enclosed:
                value = enclosed[name]
            else:
                continue
            for following in steps[index + 1 :]:
                reads_attribute = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
                if not (reads_attribute and isinstance(value, ModuleType)):
                    break
                name = f"{name}.{following.argval}"
                value = getattr(value, following.argval, None)
            yield name, value, place(code, step)


def imported_names(code: CodeType) -> Iterator[str]:
    """List the modules that some code imports. A relative name starts with its dots."""
    for each in nested_code(code):
        steps = [step for step in dis.get_instructions(each) if step.opname != "EXTENDED_ARG"]
        for level, step in zip(steps, steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield "." * level.argval + step.argval


def place(code: CodeType, step: dis.Instruction | None = None) -> str:
    """Locate an instruction, or else the start of its code, as "file, line 3"."""
    line = step.positions.lineno if step and step.positions else None
    return f"{Path(code.co_filename).name}, line {line or code.co_firstlineno}"


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """List some code, and that of every function or class that is defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
