"""What a user of Python meets: displays, bad arguments, and a real Jupyter kernel."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import cfsim

TABLE = ["greedy", "random"]
FRAME = pd.DataFrame({"a": [1, 2]})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cfsim.simulate(), "missing a required argument: 'strategies'"),
        (lambda: cfsim.simulate(TABLE, game=10), "Did you mean 'games'"),
        (lambda: cfsim.simulate(TABLE, toes=2), "rules={'toes': ...}"),
        (lambda: cfsim.simulate(FRAME), "strategies cannot be a DataFrame"),
        (lambda: cfsim.simulate([FRAME, "greedy"]), "<DataFrame> is not a strategy"),
        (lambda: cfsim.simulate([None, "greedy"]), "None is not a strategy"),
        (lambda: cfsim.simulate(TABLE, 10.5), "whole number"),
        (lambda: cfsim.simulate(TABLE, keep_order="no"), "True or False"),
        (lambda: cfsim.simulate(TABLE, out=True), "True is not a path"),
        (lambda: cfsim.Rules(toes=FRAME), "not <DataFrame>"),
        (lambda: cfsim.tune("long-suit", objective=None), "no objective"),
        (lambda: cfsim.tune("long-suit", params=3), "Cannot tune '3'"),
        (lambda: cfsim.batch_strategy(len, columns=None), "not None"),
        (lambda: cfsim.card(None), "list of sentences"),
        (lambda: cfsim.load(None), "None is not a path"),
        (lambda: cfsim.report(3, "page.html"), "needs a result"),
    ],
)
def test_bad_input_is_one_line(call, words):
    with pytest.raises(cfsim.CfsimError) as refused:
        call()
    (line,) = refused.value._render_traceback_()
    assert words in line and "\n" not in line


def test_a_misspelt_keyword_is_still_a_type_error():
    with pytest.raises(TypeError, match="Did you mean 'hand'"):
        cfsim.position(hnd="9-4")


def test_numpy_and_pandas_values_are_read_as_plain_ones(capsys):
    found = cfsim.simulate(pd.Series(TABLE), np.float32(10), seed=np.int8(1))
    assert found.summary().equals(cfsim.simulate(TABLE, 10, seed=1).summary())
    assert "games" not in capsys.readouterr().err  # a script shows no progress


def test_rules_and_strategies_describe_themselves_and_keep_text_as_text():
    rules = cfsim.Rules(toes=2)
    assert "2 toes" in str(rules) and "2 toes" in rules._repr_html_()

    def mine(view, move, tag="<i>"):
        """Plays <b>boldly\x1b."""

    strategy = cfsim.strategy(mine)
    assert str(strategy) == "mine\nPlays <b>boldly\\x1b.\nParameters:\n  tag = <i>"
    html = strategy._repr_html_()
    assert "&lt;b&gt;boldly" in html and "&lt;i&gt;" in html
    assert "<code>keep</code>" in cfsim.find_strategy("block-with-chickie")._repr_html_()
    assert strategy.with_params(tag=strategy).label == "mine:tag=<strategy mine>"


def test_a_drawn_position_lists_its_moves_and_assumptions():
    drawn = cfsim.position(hand="9-4 3-1", ends="6 4 4 0")._repr_svg_()
    assert "Legal moves: 9-4 on 4<" in drawn and "Assumed:" in drawn
    crowded = cfsim.position(hand="9-5 9-3 9-1 6-4 7-2 6-3 5-3 3-1 2-1", ends="9 7 6 3 2 1")
    assert all(str(move) in crowded._repr_svg_() for move in crowded.moves)


SETUP = """
import time, cfsim, matplotlib.pyplot as plt
from cfsim.progress import Progress
result = cfsim.simulate("greedy,random*2", 20, seed=1)
def wait(**options):
    with Progress(2, **options) as bar:
        bar.advance(1)
        time.sleep(0.4)
@cfsim.calls.public_call
def call(progress=None):
    with cfsim.notebook_bar.working("Compiling"):
        time.sleep(0.4)
cfsim.notebook_bar._SECONDS_BEFORE_SHOWING = 0.1
"""
PICTURES = {
    "result.plot()": 1,
    "result.plot_breakdown();": 1,
    "figure = result.plot()": 1,
    "figure": 1,
    "for _ in range(2):\n    result.plot()\n    plt.show()": 2,
    "_, ax = plt.subplots()\nresult.plot(ax)": 1,
}


@pytest.mark.slow
def test_in_a_jupyter_kernel(folder, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    failing = "def careless(view):\n    return 1 / 0\ncfsim.simulate([careless, 'greedy'], 2)"
    silent = "wait(shown=False); call(progress=False)"
    sources = [SETUP, *PICTURES, "wait(); wait()", silent, "cfsim.Game(1)", failing]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    drawn = []

    class Watching(NotebookClient):
        def process_message(self, message, *arguments):
            drawn.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *arguments)

    Watching(notebook, allow_errors=True).execute()
    setup, *plots, slow, hidden, bad, failed = (cell.outputs for cell in notebook.cells)
    assert not any(output.get("data", True) for output in setup)
    counts = [sum("image/png" in output.data for output in outputs) for outputs in plots]
    assert counts == list(PICTURES.values())
    assert any('<progress value="0.500"' in html for html in drawn)
    assert [output.data for output in slow] == [{}]
    assert not hidden
    assert bad[-1].traceback == ["CfsimError: players must be from 2 to 12, not 1."]
    assert "-->   2     return 1 / 0" in failed[-1].traceback
    assert len(failed[-1].traceback) < 10
