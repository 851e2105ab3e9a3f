"""Write the benchmark's stored figures into the README and docs/performance.md.

benchmark.py --write calls this. Run it alone after changing the wording here; it measures nothing.
"""

import json
from pathlib import Path
from typing import TypedDict

from measuring import ROOT, fill, markdown_table, rounded

STORED = ROOT / "results" / "speed.json"
WEB_COLUMNS = "median", "95th percentile"

# What the page calls a row, the benchmark's section, and the figure's name there.
_MAIN_JOB = "engine", "main job, two players"
_FOUR_PLAYERS = "engine", "four players"
_FIVE_LINES = "engine", "the five-line strategy"
_MEMORY = "command", "peak memory, 100M games"
_PLAYERS = {
    "the main job": _MAIN_JOB,
    "the main job with four players": _FOUR_PLAYERS,
    "the README's five-line strategy": _FIVE_LINES,
    "`expert`": ("engine", "`expert`"),
    "a batch strategy with four columns": ("stepping", "a batch strategy of four columns"),
    "`master`": ("network", "`master`"),
    "a strategy that runs as Python": ("stepping", "a class that plays as Python"),
}


class Section(TypedDict):
    """One section of the benchmark, as it was last measured."""

    machine: str
    yardstick: float  # its games a second, in the same run
    figures: dict[str, float]


Sections = dict[str, Section]


def stored() -> Sections:
    return dict(json.loads(STORED.read_text("utf-8")))


def store(sections: Sections) -> None:
    """Replace these sections, keep the others, and rewrite the pages."""
    text = json.dumps(stored() | sections, indent=2, ensure_ascii=False)
    STORED.write_text(f"{text}\n", encoding="utf-8")
    write_pages()


def write_pages() -> None:
    for page, text in blocks(stored()).items():
        fill(page, "benchmark", text)


def blocks(sections: Sections) -> dict[Path, str]:
    """Give the generated text of each page."""
    shown = "command", "engine", "stepping", "network", "scaling"
    machines = "; ".join(dict.fromkeys(sections[name]["machine"] for name in shown))
    yardstick = sections["engine"]["yardstick"]
    about = f"Measured on {machines}. The yardstick played {yardstick:,.0f} games a second."
    tables = [_speed_table(sections), _waiting_table(sections), *_web_tables(sections)]
    page = "\n\n".join([about, *tables])
    return {ROOT / "README.md": _summary(sections), ROOT / "docs" / "performance.md": page}


def _summary(sections: Sections) -> str:
    def speed(figure: tuple[str, str]) -> str:
        times = f"{rounded(_value(sections, *figure))}× the speed of a tuned C program"
        if with_avx2 := _with_avx2(sections, figure[1]):
            times += f"; {with_avx2} if both are limited to AVX2"
        return f"about {_games_a_second(sections, *figure)} games a second ({times})"

    return (
        f"- On one core, the main job plays {speed(_MAIN_JOB)}.\n"
        f"- The five-line strategy above plays {speed(_FIVE_LINES)}.\n"
        f"- The whole command for a million games takes {_command_time(sections)}. "
        f"A hundred million games need {_value(sections, *_MEMORY):.0f} MB of memory."
    )


def _speed_table(sections: Sections) -> str:
    headers = ["on one core", "games a second", "against the yardstick", "both limited to AVX2"]
    rows = [
        [
            title,
            # Four players have their own build of the yardstick, whose speed is not stored.
            "" if figure == _FOUR_PLAYERS else _games_a_second(sections, *figure),
            f"{rounded(_value(sections, *figure))}×",
            _with_avx2(sections, figure[1]),
        ]
        for title, figure in _PLAYERS.items()
    ]
    return markdown_table(headers, rows)


def _waiting_table(sections: Sections) -> str:
    first = _value(sections, "command", "the whole command, first time")
    advise = _value(sections, "command", "`cfsim advise`")
    answer = _value(sections, "network", "an answer by `cfsim engine`, as `master`")
    games = _value(sections, "network", "a choice by `grandmaster` against `master`")
    search = 1000 * games / sections["network"]["yardstick"]
    threads = _value(sections, "scaling", "two threads against one")
    rows = {
        "`cfsim run` for a million games, the first time, when it compiles": f"{rounded(first)} s",
        "the same command after that": _command_time(sections),
        "its peak memory for a hundred million games": f"{_value(sections, *_MEMORY):.0f} MB",
        "the main job's speed on two threads, against one": f"{rounded(threads)}×",
        "`cfsim advise`, the whole command": f"{rounded(advise)} s",
        "an answer from `cfsim engine`, as `master`": f"{rounded(answer)} ms",
        "a move by `grandmaster`": f"{search:.0f} ms",
    }
    return markdown_table(["time and memory", "measured"], rows.items())


def _web_tables(sections: Sections) -> list[str]:
    if "web" not in sections:
        return []
    figures = sections["web"]["figures"]
    names = dict.fromkeys(name.partition(": ")[0] for name in figures)
    rows = [
        [name, *(f"{figures[f'{name}: {kind}']:.0f} ms" for kind in WEB_COLUMNS)] for name in names
    ]
    table = markdown_table(["`cfsim web`, while a review is running", *WEB_COLUMNS], rows)
    return [f"The browser's times were measured on {sections['web']['machine']}.", table]


def _value(sections: Sections, section: str, name: str) -> float:
    return sections[section]["figures"][name]


def _games_a_second(sections: Sections, section: str, name: str) -> str:
    rate = _value(sections, section, name) * sections[section]["yardstick"]
    return f"{float(f'{rate:.2g}'):,.0f}"


def _with_avx2(sections: Sections, name: str) -> str:
    """Give the ratio under AVX2, which only a CPU with AVX-512 measures separately."""
    times = sections["older"]["figures"].get(f"AVX2: {name}")
    return "" if times is None else f"{rounded(times)}×"


def _command_time(sections: Sections) -> str:
    share = _value(sections, "command", "the whole command, later")
    return f"{rounded(share * 1_000_000 / sections['command']['yardstick'])} s"


if __name__ == "__main__":
    write_pages()
