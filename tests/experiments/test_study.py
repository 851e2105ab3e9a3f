import pytest

import cfsim

FIELD = "doubles-first*2"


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


def test_a_study_follows_the_rules_and_writes_a_page(cli, folder, page):
    rules = "--set 6 --rule double_blank=0 --rule double_finish_on=none"
    found = cli(f"study {rules} --players 3 --games 6000 --seed 1 --json").json
    tips = {tip["name"]: tip for tip in found["tips"]}
    assert tips["shed-heavy"]["effect"] == "helps" and "close-blanks" not in tips
    tip, chosen = tips["long-suit"], cfsim.Rules(**found["rules"])
    again = cfsim.simulate([tip["strategy"], FIELD], 6000, seed=1, rules=chosen).summary()
    assert again.win_rate.iloc[0] == pytest.approx(tip["win_rate"])
    assert 1 <= len(found["card"]["rules"]) <= 5 and found["card"]["margin_low"] > 0
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((folder / "study.html").as_uri())
    assert found["card"]["rules"][0] in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
