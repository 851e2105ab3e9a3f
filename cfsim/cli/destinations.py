"""Options that send a file to standard output, which must then hold nothing else."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from cfsim.errors import CfsimError

_FILE_OPTIONS = "card", "csv", "html", "out", "plot", "save"
_OUT_IS_WRITTEN_ONCE = "report", "study"  # other commands keep a folder, or save as they go


def routing_output(command: str, options: Mapping[str, Any]) -> AbstractContextManager[None]:
    """Check where a command's files go. If one goes to standard output, reserve that for it."""
    paths = {f"--{name}": options[name] for name in _FILE_OPTIONS if options.get(name)}
    if not paths:
        return nullcontext()
    from cfsim.files.streams import is_standard_output, reserving_standard_output

    users = [flag for flag, path in paths.items() if is_standard_output(path)]
    out = paths.get("--out")
    if out and command not in _OUT_IS_WRITTEN_ONCE and ("--out" in users or Path(out).is_fifo()):
        raise CfsimError(
            f"`cfsim {command}` saves to --out again and again, so it cannot be a pipe or standard "
            "output. Give a path on disk."
        )
    if not users:
        return nullcontext()
    if options.get("as_json"):
        users.append("--json")
    if len(users) > 1:
        raise CfsimError(
            f"{users[0]} and {users[1]} would both write to standard output. "
            f"Give {users[0]} a file's name."
        )
    return reserving_standard_output()
