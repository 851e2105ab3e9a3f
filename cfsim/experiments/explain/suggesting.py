"""Tips for B: the few lines that recover most of its gap to A, and a file that plays them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from cfsim.cards.card import Card
from cfsim.errors import Argument, CfsimError
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting.ablation import Gain, MeasuredLine, measured_lines
from cfsim.experiments.fitting.racing import Evaluator, Speed
from cfsim.experiments.fitting.search import CardSearch, SearchBudget
from cfsim.files.text import FilePath
from cfsim.files.writing import writable
from cfsim.stats.intervals import Estimate
from cfsim.strategies.interface.base import UNNAMED, BaseStrategy
from cfsim.strategies.interface.toml_files import seen_from

MOST_TIPS = 5
_ENOUGH = 0.95  # the search stops once the tips recover this share of the gap
_TOLERANCE = 0.02  # or once revising every tip adds less than this share of their gain
# The search's budget in games: its upper limit, and its size for each game that is explained.
_GAMES = {Speed.FAST: (400_000, 200), Speed.NETWORK: (16_000, 8), Speed.PYTHON: (600, 4)}
_LONGER_FOR_A_FILE = 10
_MOST_TESTING_GAMES = {Speed.FAST: 20_000, Speed.NETWORK: 2000, Speed.PYTHON: 200}
_TESTING_GAMES_A_GAME = 4


class Suggestion(msgspec.Struct):
    file: str
    rules: list[str]
    gain: Estimate
    """Its margin minus B's, on new deals."""
    win_rate_gain: Estimate


class TipFinder:
    """Looks for lines that bring B's play closer to A's, and keeps those that gain in play."""

    def __init__(
        self,
        driver: Driver[Any],
        pair: Sequence[BaseStrategy],
        field: Sequence[BaseStrategy],
        games: int,
    ) -> None:
        self._driver = driver
        self._a, self._b = pair
        self._field = field
        self._games = games
        self._evaluator = Evaluator(driver, [field], self._b)

    def search(self, tips: int, gap: float, *, is_thorough: bool) -> Card:
        if not tips or gap <= 0:
            return Card()
        most, for_each = _GAMES[self._evaluator.speed]
        games = min(most, for_each * self._games)
        budget = SearchBudget(tips, False, games, target_gain=_ENOUGH * gap, tolerance=_TOLERANCE)
        if is_thorough:
            budget = budget._replace(games=games * _LONGER_FOR_A_FILE).with_affordable_passes()
        budget = budget.for_rules(self._driver.rules)
        with self._driver.until_stopped(budget.races, lambda: False, "steps"):
            advance = self._driver.bar.advance
            return CardSearch(self._evaluator, budget, self._a, self._b, advance).run()

    def tested(self, card: Card) -> tuple[list[MeasuredLine], Gain | None]:
        if not card.lines:
            return [], None
        games = min(_MOST_TESTING_GAMES[self._evaluator.speed], _TESTING_GAMES_A_GAME * self._games)
        deals = games // (len(self._field) + 1) + 1
        return measured_lines(self._driver, card, self._field, deals, self._b)


def suggestion_path(file: FilePath, b: BaseStrategy, *, overwrite: bool) -> Path:
    if Path(file).suffix != ".py":
        raise CfsimError(f"The suggestion is a Python file, so {file} must end in .py.")
    if b.program:
        raise CfsimError(
            f"{b.name} is a program, so no Python file can hold it with its tips. Leave out ",
            Argument("suggest"),
            ".",
        )
    has_file = Path(b.home.rpartition(":")[0] or b.home).is_file() and b.address != UNNAMED
    if not (b.is_built_in or has_file):
        raise CfsimError(f"The suggestion has to load {b.name}. Define it in a .py file.")
    path = writable(file, overwrite=overwrite)
    if path.resolve() == Path(b.home.rpartition(":")[0]).resolve():
        raise CfsimError(f"{file} is where {b.name} is defined. Choose another name.")
    return path


def suggestion_text(card: Card, b: BaseStrategy, path: Path) -> str:
    imports = "import cfsim"
    base = repr(b.address)
    if not b.is_built_in:
        file, _, name = b.home.rpartition(":") if ".py:" in b.home else (b.home, "", "")
        relative = seen_from(path, f"{file}:{name}").rstrip(":") + b.address.removeprefix(b.home)
        imports = f"from pathlib import Path\n\n{imports}"
        base = f"Path(__file__).parent / {relative!r}"
    tips = "".join(f'    "{sentence}",\n' for sentence in card.sentences)
    return (
        '"""Written by `cfsim explain --suggest`. Earlier tips take priority."""\n\n'
        f"{imports}\n\n"
        f"TIPS = [\n{tips}]\n\n"
        f'suggested = cfsim.card(TIPS, then={base}, name="suggested")\n'
    )
