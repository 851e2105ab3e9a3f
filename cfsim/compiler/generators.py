"""numba compiles `sum([x for ...])` but not `sum(x for ...)`, so we add the brackets for it."""

import ast
import linecache
from types import CodeType

from cfsim.compiler.bytecode import nested_code

_READ_TO_THE_END = {"sum", "min", "max", "sorted", "list", "set"}
_STOP_EARLY = {"any", "all"}
# Calls that draw no chance, so that making more of them than Python would changes nothing.
_HARMLESS = {"abs", "min", "max", "len", "held", "holds", "unseen", "is_unseen", "open_ends"}
_HARMLESS |= {"lacks", "still_lacks", "tiles_of", "score_of", "cost_of"}


def with_lists(code: CodeType) -> CodeType:
    """`code` with lists for its generators; or unchanged, if its source cannot be had."""
    if all(inner.co_name != "<genexpr>" for inner in nested_code(code)):
        return code

    def namesakes(tree: ast.Module) -> list[CodeType]:
        module = compile(tree, code.co_filename, "exec", dont_inherit=True)
        return [inner for inner in nested_code(module) if inner.co_name == code.co_name]

    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
        place = namesakes(tree).index(code)  # fails if the file has been edited since
    except (SyntaxError, ValueError):
        return code
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name), [ast.GeneratorExp() as lazy, *_]) if _may_list(
                name, lazy
            ):
                node.args[0] = ast.copy_location(ast.ListComp(lazy.elt, lazy.generators), lazy)
    return namesakes(tree)[place]


def _may_list(consumer: str, generator: ast.GeneratorExp) -> bool:
    called = (node.func for node in ast.walk(generator) if isinstance(node, ast.Call))
    names = {getattr(each, "attr", None) or getattr(each, "id", "") for each in called}
    return consumer in _READ_TO_THE_END or (consumer in _STOP_EARLY and names <= _HARMLESS)
