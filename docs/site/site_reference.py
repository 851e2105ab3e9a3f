"""Write the reference pages, from the public names' docstrings and from the command line."""

import inspect
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import typer
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

import cfsim
from cfsim.cli import main as command_line

FOLDER = "docs/reference"  # git ignores it
FRONT_PAGES = [f"{FOLDER}/python", f"{FOLDER}/commands"]

Pages = Iterator[tuple[str, str]]
"""Each page's file name and text."""


def python_pages() -> Pages:
    """Give a page for each function, class and public module of `cfsim`, and their index."""
    index = _title("Python reference")
    index += "This is every public name. ``help()`` shows the same text in Python.\n\n"
    index += ".. module:: cfsim\n\n"
    public = _public_in(cfsim)
    # A folder for each kind, as `Sweep` and `sweep` would be one file on macOS and Windows.
    kinds: dict[str, Callable[[object], bool]] = {
        "functions": inspect.isfunction,
        "classes": inspect.isclass,
        "modules": inspect.ismodule,
    }
    for folder, is_of_kind in kinds.items():
        names = [name for name, value in public.items() if is_of_kind(value)]
        listed = "".join(f"   {name}\n" for name in names)
        index += _title(folder.capitalize(), "-")
        index += f".. autosummary::\n   :nosignatures:\n\n{listed}\n"
        index += f".. toctree::\n   :hidden:\n   :glob:\n\n   {folder}/*\n\n"
        for name in names:
            entry = _entry(cfsim, name, public.pop(name))
            yield f"{folder}/{name}.rst", _title(f"cfsim.{name}") + entry
    index += _title("Constants", "-")
    yield "python.rst", index + "".join(_entry(cfsim, *each) for each in public.items())


def _public_in(module: ModuleType) -> dict[str, Any]:
    return {name: getattr(module, name) for name in module.__all__}


def _title(text: str, underline: str = "=") -> str:
    return f"{text}\n{underline * len(text)}\n\n"


def _entry(module: ModuleType, name: str, value: Any) -> str:
    if inspect.ismodule(value):
        members = (_entry(value, *each) for each in _public_in(value).items())
        return f".. automodule:: {value.__name__}\n\n{''.join(members)}"
    start = f".. currentmodule:: {module.__name__}\n\n"
    if inspect.isfunction(value):
        return f"{start}.. autofunction:: {name}\n\n"
    if inspect.isclass(value):
        methods = ", ".join(_methods_of(value))
        members_option = f"   :members: {methods}\n" if methods else ""
        # Users do not call a constructor whose parameters are not documented.
        signature = "" if "\nParameters\n" in (inspect.getdoc(value) or "") else "()"
        return f"{start}.. autoclass:: {name}{signature}\n{members_option}\n"
    description = "".join(f"   {line}\n" for line in _constant_docstring(name, value))
    return f"{start}.. data:: {name}\n\n{description}\n"


def _methods_of(kind: type) -> list[str]:
    """List its public methods. Its attributes are described in its own docstring."""
    return [
        name
        for name, member in inspect.getmembers(kind, inspect.isroutine)
        if callable(member)
        and not name.startswith("_")
        and str(getattr(member, "__module__", "")).startswith("cfsim")
    ]


def _constant_docstring(name: str, value: object) -> list[str]:
    """Find the text below a constant's assignment, in the module that defines it."""
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("cfsim.") and vars(module).get(name) is value:
            docstrings = ModuleAnalyzer.for_module(module_name).find_attr_docs()
            if ("", name) in docstrings:
                return docstrings["", name]
    return [f"``{value!r}``"]


def _split_attributes(*event: Any) -> None:
    """Give each name of an entry such as ``low, high : int`` its own line and link."""
    lines: list[str] = event[-1]
    start = ".. attribute:: "
    split = (line.replace(", ", "\n   ") if line.startswith(start) else line for line in lines)
    lines[:] = "\n".join(split).split("\n")


def command_pages() -> Pages:
    """Give a page for each command, with what its ``--help`` says, and their index."""
    commands = vars(typer.main.get_command(command_line.app))["commands"]
    index = "# Command reference\n\n`cfsim COMMAND --help` shows the same text in a terminal.\n"
    for title, listed in command_line.COMMANDS.items():
        index += f"\n## {title}\n\n"
        for name in listed.split():
            summary = _as_markdown(commands[name].get_short_help_str(200))
            index += f"- [`cfsim {name}`](commands/{name}.md): {summary}\n"
            yield f"commands/{name}.md", _command_page(name, commands[name])
    yield "commands.md", f"{index}\n```{{toctree}}\n:hidden:\n:glob:\ncommands/*\n```\n"


def _command_page(name: str, command: Any) -> str:
    context = typer.Context(command, info_name=name)
    usage = " ".join(["cfsim", name, *command.collect_usage_pieces(context)])
    parts = [f"# cfsim {name}", f"```text\n{usage}\n```"]
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        is_verbatim = paragraph.startswith("\b\n")  # typer's mark for text that it must not wrap
        parts.append(f"```text{paragraph[1:]}\n```" if is_verbatim else _as_markdown(paragraph))
    records = [parameter.get_help_record(context) for parameter in command.params]
    entries = [
        f"`{flag.removesuffix('<str>').strip()}`\n: {_as_markdown(text)}"
        for flag, text in filter(None, records)
    ]
    if entries:
        parts += ["## Arguments and options", *entries]
    return "\n\n".join(parts) + "\n"


def _as_markdown(text: str) -> str:
    """Escape what Markdown would take for markup, except for `code`."""
    return re.sub(r"(`[^`]*`)|[*_<\[\\]", lambda found: found[1] or f"\\{found[0]}", text)


def _write_pages(app: Sphinx) -> None:
    folder = app.srcdir / FOLDER
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in [*python_pages(), *command_pages()]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", _write_pages)
    app.connect("autodoc-process-docstring", _split_attributes, priority=900)  # after napoleon
