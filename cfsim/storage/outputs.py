"""A file that tuning or training writes, with the checkpoint beside it."""

from pathlib import Path
from typing import ClassVar

from cfsim.errors import Argument, CfsimError, notice
from cfsim.files.streams import is_stream
from cfsim.files.writing import writable
from cfsim.storage.keepers import Keeper


class CheckpointedFile(Keeper):
    """Checks `out` before any work starts, so that earlier work is never lost."""

    suffix: ClassVar[str]
    # The words for its messages:
    its_name: ClassVar[str]
    doing: ClassVar[str]
    done: ClassVar[str]

    def __init__(self, overwrite: bool, out: Path, resume: bool) -> None:
        if is_stream(out):
            raise CfsimError(
                f"{out} is not a plain file, and {self.doing} rewrites its output as it goes. "
                "Give a file name."
            )
        if out.suffix.lower() != self.suffix:
            raise CfsimError(
                f"{self.its_name} must end in {self.suffix}, and {out} does not. Rename it."
            )
        self.out = out
        self.path = out.with_name(f"{out.name}.checkpoint")
        self._may_overwrite = overwrite
        was_begun = self.path.exists()
        if was_begun and not (resume or overwrite):
            raise CfsimError(
                f"{out} was {self.done} before. Use ",
                Argument("resume", True),
                ", ",
                Argument("overwrite", True),
                " or another ",
                Argument("out"),
                ".",
            )
        writable(out, overwrite=overwrite or was_begun)
        if resume and not was_begun:
            notice(f"There is no {self.path} to resume, so {self.doing} starts from the beginning.")
        self._is_resumed = resume and was_begun
