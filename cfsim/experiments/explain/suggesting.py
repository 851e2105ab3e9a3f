"""B with the few rules that recover most of its gap to A."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from cfsim.errors import CfsimError
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.explain.rule_search import proposals
from cfsim.experiments.explain.rules import Base, Rule
from cfsim.experiments.explain.traits import trait_functions
from cfsim.experiments.explain.worths import DecisionNoter, Decisions
from cfsim.files.writing import writable, write_whole
from cfsim.game import chance
from cfsim.runs.match import Match
from cfsim.runs.scores import Measure
from cfsim.runs.watching import WatchedBackend
from cfsim.stats.intervals import Estimate
from cfsim.strategies.base import UNNAMED, BaseStrategy
from cfsim.strategies.generated import defined_by
from cfsim.strategies.toml_files import seen_from

_MOST_RULES = 4
_PROPOSALS = 3
_MOST_DECISIONS = 30_000
_MOST_TRIAL_GAMES = 20_000
_ENOUGH, _WORTH_A_RULE = 0.95, 0.03  # shares of the gap
_SEARCH_SEEDS = 10
_TRIAL_SEEDS = 20
_TEST_SEED = 2


class Suggestion(msgspec.Struct):
    file: str
    rules: list[str]
    gain: Estimate
    """Its margin less B's, on fresh deals."""
    win_rate_gain: Estimate


def suggestion_path(file: Any, b: BaseStrategy, *, overwrite: bool) -> Path:
    if Path(file).suffix != ".py":
        raise CfsimError(f"A suggestion is Python, and {file} does not end in .py. Rename it.")
    has_file = Path(b.home.rpartition(":")[0] or b.home).is_file() and b.address != UNNAMED
    if not (b.is_built_in or has_file):
        raise CfsimError(f"A suggestion loads {b.name} from its file. Name it in a .py file.")
    path = writable(file, overwrite=overwrite)
    if path.resolve() == Path(b.home.rpartition(":")[0]).resolve():
        raise CfsimError(f"{file} is where {b.name} is defined. Choose another name.")
    return path


def suggest(
    driver: Driver[Any],
    pair: Sequence[BaseStrategy],
    field: Sequence[BaseStrategy],
    gap: float,
    deals: int,
    path: Path,
) -> Suggestion:
    (a, b) = pair
    players = len(field) + 1
    base = Base.of(b, driver.rules, players)
    rules = list[Rule]()
    gained = 0.0
    trial_deals = min(deals, _MOST_TRIAL_GAMES // players)
    while len(rules) < _MOST_RULES and gained < _ENOUGH * abs(gap):
        current = base.with_rules(rules)
        seed = chance.sub_seed(driver.seed, _SEARCH_SEEDS + len(rules))
        match = Match.seat([a, *field], driver.rules, seed, apart=1)
        decisions = _decisions(driver, match, current, trial_deals)
        if not (ideas := proposals(decisions, _PROPOSALS) if decisions else []):
            break
        candidates = [current, *(base.with_rules([*rules, idea]) for idea in ideas)]
        contest = Contest(driver, candidates, field, seed=chance.sub_seed(seed, _TRIAL_SEEDS))
        contest.play_to(trial_deals)
        gains = [contest.lead(Measure.MARGIN, k + 1, 0) for k in range(len(ideas))]
        gain = max(gains, key=lambda each: each.value)
        if gain.sign <= 0 or gain.value < _WORTH_A_RULE * abs(gap):
            break
        rules = [*rules, ideas[gains.index(gain)]]
        gained = gained + gain.value
    seed = chance.sub_seed(driver.seed, _TEST_SEED)
    test = Contest(driver, [base.with_rules(rules), b], field, seed=seed)
    test.play_to(deals)
    write_whole(path, _file_text(base, rules, path))
    gain = test.lead(Measure.MARGIN)
    wins = test.lead(Measure.WINS)
    return Suggestion(str(path), [rule.words for rule in reversed(rules)], gain, wins)


def _decisions(driver: Driver[Any], match: Match, b: BaseStrategy, deals: int) -> Decisions | None:
    parts = Base.of(b, match.setup.rules, match.setup.players).parts
    places = [] if parts is None else [f"[{k}]" for k in range(parts)] or [""]
    text = "".join(f"    lambda view, move: base(view, move){place},\n" for place in places)
    own = defined_by(f"made = [\n{text}]\n", {"__name__": "suggestion", "base": b})["made"]
    backend = WatchedBackend(match, DecisionNoter, [*trait_functions(), *own], [b])
    found: list[Decisions] = []
    for batch in driver.workers.play_evenly(backend, range(deals)):
        found += filter(None, batch.notes)
        if sum(len(each.counts) for each in found) >= _MOST_DECISIONS:
            break
    return Decisions.joined(found).sample(_MOST_DECISIONS) if found else None


def _file_text(base: Base, rules: Sequence[Rule], path: Path) -> str:
    b = base.strategy
    loading = f"find_strategy({b.address!r})"
    if not b.is_built_in:
        file, _, name = b.home.rpartition(":") if ".py:" in b.home else (b.home, "", "")
        relative = seen_from(path, f"{file}:{name}").rstrip(":") + b.address.removeprefix(b.home)
        loading = f"find_strategy(Path(__file__).parent / {relative!r})"
    about = "The base strategy, with these rules. An earlier rule comes before a later one."
    return "".join([
        '"""Written by `cfsim explain --suggest`."""\n\n',
        "" if b.is_built_in else "from pathlib import Path\n\n",
        f"from cfsim import features, find_strategy, strategy\n\nbase = {loading}\n\n\n",
        base.text(rules, about),
    ])  # fmt: skip
