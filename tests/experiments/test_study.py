import re

import pytest
from helpers import ROOT

import cfsim
from cfsim.experiments.fitting.search import CardSearch
from cfsim.experiments.study.tips import better_rival

FIELD = "doubles-first*2"


@pytest.mark.slow
def test_a_field_ranks_candidates_by_paired_differences(cli):
    names = ["greedy", "show-scarce", "show-scarce:weight=2.01"]
    line = f"tournament {','.join(names)} --field {FIELD} --games 3000 --seed 1 --json"
    found = cli(line, "--out", "kept", "--plot", "p.png").json
    rows = {row["name"]: row for row in found["strategies"]}
    for name in names:
        alone = cfsim.simulate([name, FIELD], 3000, seed=1).summary()
        assert rows[name]["win_rate"] == pytest.approx(alone.win_rate.iloc[0])
    assert [(rows[n]["best_rank"], rows[n]["worst_rank"]) for n in names] == [
        (3, 3),
        (1, 2),
        (1, 2),
    ]
    second = found["strategies"][1]
    paired, alone = (second[f"{k}_high"] - second[f"{k}_low"] for k in ("margin_behind", "margin"))
    assert paired < alone
    assert cli("show kept --json").json == found


@pytest.mark.slow
def test_a_study_follows_the_rules_and_writes_a_card_and_a_page(cli, folder, page):
    rules = "--set 6 --rule double_blank=0 --rule double_finish_on=none"
    line = f"study {rules} --players 3 --games 6000 --lines 3 --seed 1 --json"
    found = cli(f"{line} --card ours.toml").json
    chosen = cfsim.Rules(**found["rules"])

    def wins(player):
        return (
            cfsim.simulate([player, FIELD], 6000, seed=1, rules=chosen).summary().win_rate.iloc[0]
        )

    tips = {tip["name"]: tip for tip in found["tips"]}
    assert tips["shed-heavy"]["effect"] == "helps" and "close-blanks" not in tips
    for tip in tips["long-suit"], tips["shed-heavy"]:
        assert wins(tip["strategy"]) == pytest.approx(tip["win_rate"])
    card = found["card"]
    assert wins("ours.toml") == pytest.approx(card["win_rate"])
    assert 1 <= len(card["rules"]) == len(set(card["rules"])) <= 3 and card["margin_low"] > 0
    assert cli(f"{line} --threads 1 --only card").json["card"] == card

    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((folder / "study.html").as_uri())
    assert "against master" in page.inner_text("#card")
    assert page.inner_text("#card").count("Why: ") == len(card["rules"])
    assert card["rules"][0] in page.inner_text("#card")
    assert page.locator("#card svg").count() == len(card["rules"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert "What helps" not in page.inner_text("body")
    page.goto((folder / "study-tips.html").as_uri())
    assert tips["shed-heavy"]["words"] in page.inner_text("ul >> nth=0")


@pytest.mark.slow
def test_each_experiment_alone_gives_its_part_of_the_study(cli, folder):
    both = cfsim.study(players=2, lines=2, games=400, rules="quick", seed=1)
    for part, page in (both.measured_tips, "study-tips.html"), (both.found_card, "study.html"):
        assert not (folder / page).exists()
        assert cli(f"{part.command.removeprefix('cfsim')} --json").json == part.to_dict()
        assert (folder / page).exists()


@pytest.mark.slow
def test_a_study_that_is_stopped_during_the_search_keeps_its_tips(cli, folder, monkeypatch):
    def stop(search):
        raise KeyboardInterrupt

    monkeypatch.setattr(CardSearch, "run", stop)
    ran = cli("study --players 2 --games 400 --rules quick --seed 1 --card ours.toml")
    assert ran.status == 130
    assert "Shed your heaviest tile first" in ran.out
    assert [path.name for path in folder.iterdir()] == ["study-tips.html"]


def test_two_tips_that_contradict_each_other_do_not_both_help():
    assert better_rival("dump-doubles", ["dump-doubles", "hold-doubles"]) == "hold-doubles"
    assert better_rival("dump-doubles", ["dump-doubles", "shed-heavy"]) is None
    published = (ROOT / "results" / "tips-2.html").read_text(encoding="utf-8")
    helps = published.partition("What helps")[2].partition("</ul>")[0]
    assert "Hold doubles back" in helps and "as early as you can" not in helps


def test_an_existing_page_of_tips_is_not_overwritten(cli, folder):
    (folder / "ours-tips.html").write_text("mine")
    assert "ours-tips.html" in cli("study --out ours.html").err
    assert (folder / "ours-tips.html").read_text() == "mine"


@pytest.mark.slow
def test_a_card_with_points_is_fitted_to_the_people_one_plays_with():
    found = cfsim.study(
        field="level:n=2", players=2, points=True, lines=2, games=300, seed=1, rules="quick"
    )
    card = found.to_dict()["card"]
    assert card["has_points"] and [each["name"] for each in card["against"]] == ["level:n=2"]
    assert card["win_rate_low"] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pocket-2", "pocket-4", "points-2", "points-4"])
def test_a_published_card_prints_on_one_sheet(name, page):
    page.goto((ROOT / "results" / f"{name}.html").as_uri())
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--players 4 --field easy,hard", "3 other seats"),
        ("--lines 10", "from 1 to 9"),
        ("--card ours.txt", "end in .toml"),
        ("--only both", "card or tips"),
        ("--only tips --points", "not search for a card"),
    ],
)
def test_a_study_that_cannot_be_is_refused_at_once(options, message, cli):
    assert message in cli(f"study {options}").err
