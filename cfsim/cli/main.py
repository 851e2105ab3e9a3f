"""The `cfsim` command."""

import gc
import importlib
import io
import os
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from cfsim import __version__
from cfsim.cli.options import expanded
from cfsim.cli.output import FAILED, INTERRUPTED
from cfsim.cli.wording import in_options
from cfsim.errors import CfsimError, MultipleError, StrategyError, notice

BAD_INPUT = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # importing makes many, and no garbage

COMMANDS = {
    "For the analyst": "run compare tournament sweep explain show report",
    "For the player": "web advise chances review study play replay rules",
    "For the writer of a strategy": "strategies features check tune train",
    "For the game developer": "engine bench",
}


class _GroupedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in COMMANDS.items():
            with formatter.section(title):
                helps = {name: self.commands[name].get_short_help_str(80) for name in names.split()}
                formatter.write_dl([(name.ljust(10), words) for name, words in helps.items()])


app = typer.Typer(
    cls=_GroupedHelp, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
for name in " ".join(COMMANDS.values()).split():
    app.command()(expanded(getattr(importlib.import_module(f"cfsim.cli.{name}"), name)))


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Monte Carlo strategy analysis for Chicken Foot dominoes. To begin:

    cfsim run --games 1000000 --strategies greedy,doubles-first

    `cfsim COMMAND --help` gives an example of each command, and its options.
    """
    if version or context.invoked_subcommand is None:
        print(f"cfsim {__version__}" if version else context.get_help())
        raise typer.Exit


def execute(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    try:
        status = app(arguments, prog_name="cfsim", standalone_mode=False) or 0
        print(end="", flush=True)
        return status
    except OSError as error:
        if error.filename is not None:
            notice(f"Error: Cannot use {error.filename}: {error.strerror}. Check that path.")
        elif not isinstance(error, BrokenPipeError):
            notice(f"Error: Cannot write the output: {error.strerror}. Send it elsewhere.")
        return FAILED
    except StrategyError as error:
        replay = f"\n  replay:   {error.command}" if hasattr(error, "command") else ""
        notice(f"Error: {in_options(error)}{replay}")
        return FAILED
    except MultipleError as error:
        for line in in_options(error).split("\n"):
            notice(f"Error: {line}")
        return BAD_INPUT
    except CfsimError as error:
        notice(f"Error: {' '.join(in_options(error).splitlines())}")
        return BAD_INPUT
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer's usage errors have no public class
            raise
        message = " ".join(error.format_message().split())
        notice(f"Error: {message}{'' if message[-1] in '.?)' else '.'} See --help.")
        return BAD_INPUT


def main() -> NoReturn:
    # Nothing here multiplies large matrices, and idle BLAS threads slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = execute(sys.argv[1:])
    if status == INTERRUPTED:
        notice("Stopped by Ctrl-C.")
    try:
        for stream in filter(None, [sys.stdout, sys.stderr]):
            stream.flush()
    except OSError:
        os._exit(status)  # or Python would try again as it leaves, and complain
    if status == INTERRUPTED:
        gc.collect()  # which removes the temporary folders of results
        os._exit(status)  # a worker may still be inside compiled code
    gc.freeze()  # or Python would search all its objects for garbage as it leaves
    sys.exit(status)
