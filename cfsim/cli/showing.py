"""Commands that list what there is, or show what was stored."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli import options as opt
from cfsim.cli.options import option, rules_of, switch
from cfsim.cli.output import emit
from cfsim.errors import CfsimError, notice

Stored = Annotated[str, typer.Argument(metavar="PATH", help="A folder written with --out.")]


def strategies(
    name: Annotated[str | None, typer.Argument(help="Describe this one in full.")] = None,
    as_json: opt.Json = False,
) -> None:
    """List the strategies that are known by name."""
    from cfsim.strategies.catalogue import ALIASES, built_ins
    from cfsim.strategies.finding import installed_names

    entries = []
    for each in [name] if name else dict.fromkeys([*built_ins(), *installed_names()]):
        try:
            found = cfsim.find_strategy(each)
        except CfsimError as error:
            if name:
                raise
            notice(str(error))
            continue
        aliases = [alias for alias, target in ALIASES.items() if target == found.name]
        plain = {
            k: v if isinstance(v, int | float | None) else str(v) for k, v in found.params.items()
        }
        entries.append(
            {"name": found.name, "aliases": aliases, "description": found.description}
            | {"parameters": plain, "cheat": found._sees_all}
        )
    lines = _described(entries[0]) if name else [_one_line(entry) for entry in entries]
    emit(as_json, {"strategies": entries}, "\n".join(lines))


def _one_line(entry: dict[str, Any]) -> str:
    also = "".join(f" Also {alias}." for alias in entry["aliases"])
    return f"{entry['name']:<19} {entry['description'].partition(chr(10))[0]}{also}"


def _described(entry: dict[str, Any]) -> list[str]:
    parameters = [f"  {name} = {value}" for name, value in entry["parameters"].items()]
    return [entry["name"], entry["description"], *["Parameters:"] * bool(parameters), *parameters]


def features(as_json: opt.Json = False) -> None:
    """List the features that a weights file can use."""
    from cfsim.features import FEATURES

    meanings = {name: feature.__doc__ for name, feature in FEATURES.items()}
    text = "\n".join(f"{name:<23} {meaning}" for name, meaning in meanings.items())
    emit(as_json, {"features": meanings}, text)


def rules(
    name: Annotated[str | None, typer.Argument(metavar="[PRESET|FILE]")] = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    toml: Annotated[bool, switch("--toml", "Print them as a file to edit.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Print the rules in force, in words or as a file."""
    from cfsim.game.presets import PRESETS, as_toml, rules_title
    from cfsim.game.wording import in_words

    chosen = rules_of(rules or name, highest, rule) or cfsim.Rules()
    words = in_words(chosen)
    lines = [
        textwrap.fill(f"{part:<9}{text}", 88, subsequent_indent=" " * 9)
        for part, text in words.items()
    ]
    lines += ["", "Presets, for --rules:"]
    lines += [f"  {preset:<14} {rules_title(each)}" for preset, each in PRESETS.items()]
    data = {"rules": chosen.to_dict(), "words": words, "presets": list(PRESETS)}
    emit(as_json, data, as_toml(chosen).rstrip() if toml else "\n".join(lines))


def show(
    path: Stored,
    why: opt.Why = False,
    plot: opt.Plot = None,
    csv: Annotated[str | None, option("--csv", "FILE", "Export its rows.")] = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Print a stored result again, plot it, or export it."""
    from cfsim.runs.exporting import write_csv
    from cfsim.writing import writable

    csv_path = None if csv is None else writable(csv, overwrite=overwrite)
    if plot is not None:
        from cfsim.plots import style

        plot_path = style.plot_path(plot, overwrite=overwrite)
    finding = _finding(path)
    if why and not isinstance(finding, cfsim.Result):
        raise CfsimError(f"--why explains one table. Give its run, such as {path}/table-0000.")
    try:
        emit(as_json, finding.to_dict(), finding._text(details=why))
    finally:  # a closed or full standard output must not cost the files
        if plot is not None:
            style.save(finding.plot_breakdown() if why else finding.plot(), plot_path)
            notice(f"Wrote {plot_path}")
        if csv_path is not None:
            write_csv(finding, csv_path)
            notice(f"Wrote {csv_path}")


def report(
    path: Stored,
    out: Annotated[str | None, option("--out", "FILE", "[default: PATH.html]")] = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Write a stored result as one HTML page."""
    finding, folder = _finding(path), Path(path).expanduser()
    folder = folder if folder.name not in ("", "..") else folder.resolve()
    page = out or f"{folder}.html"
    cfsim.report(finding, page, overwrite=overwrite)
    emit(as_json, {"report": page}, f"Wrote {page}")


def _finding(path: str) -> Any:
    if isinstance(found := cfsim.load(path), cfsim.Record):
        raise CfsimError(f"{path} is one game. See it with `cfsim replay`.")
    return found
