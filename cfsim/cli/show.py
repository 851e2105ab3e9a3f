from typing import Annotated, Any

import cfsim
from cfsim.cli.options import Output, Stored, Why, option
from cfsim.cli.output import show_finding
from cfsim.errors import CfsimError, notice

_CSV = "Write a run's games or an experiment's summary as CSV. Use - for standard output."


def show(
    output: Output,
    path: Stored,
    why: Why = False,
    csv: Annotated[str | None, option("--csv", "FILE", _CSV)] = None,
) -> None:
    """Print a stored result again, plot it, or export it.

    \b
    For example: cfsim show my-run --why
    """
    from cfsim.files.writing import writable
    from cfsim.reports.csv_files import write_csv
    from cfsim.results.tables import ExperimentWithGames

    csv_path = None if csv is None else writable(csv, overwrite=output.overwrite)

    def loaded() -> Any:
        finding = stored_finding(path)
        if why and not isinstance(finding, cfsim.Result | ExperimentWithGames):
            raise CfsimError(
                f"--why needs a single table. Give its folder, such as {path}/table-0000."
            )
        if csv_path is not None:
            write_csv(finding, csv_path)
            notice(f"Wrote {csv_path}")
        return finding

    show_finding(loaded, output, why)


def stored_finding(path: str) -> Any:
    found = cfsim.load(path)
    if isinstance(found, cfsim.Record):
        raise CfsimError(f"{path} is a single game. View it with `cfsim replay`.")
    return found
