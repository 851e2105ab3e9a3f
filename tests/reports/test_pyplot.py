import os
import subprocess
import sys

import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

import cfsim
from cfsim.reports import colours


@pytest.fixture(scope="module")
def result():
    return cfsim.simulate("greedy,long-suit", 20, seed=1)


@pytest.mark.parametrize("method", ["plot", "plot_breakdown"])
def test_a_plot_is_pyplots_current_figure(result, method):
    figure = getattr(result, method)()
    assert pyplot.gcf() is figure
    assert len(pyplot.get_fignums()) == 1


def test_plotting_on_given_axes_opens_no_other_figure(result):
    figure, ax = pyplot.subplots()
    assert result.plot(ax) is figure
    with pytest.raises(cfsim.CfsimError):
        result.plot("left")
    assert pyplot.get_fignums() == [figure.number]


def test_a_strategy_keeps_its_colour_at_another_table_and_place(result):
    other = cfsim.simulate("long-suit,random,greedy", 30, seed=1)
    first, second = (
        [to_hex(bar.get_facecolor()) for bar in each.plot().axes[0].patches]
        for each in (result, other)
    )
    assert first == [second[2], second[0]]
    assert len(set(second)) == 3


def test_colours_stay_distinct_in_a_figure_when_the_palette_runs_out(monkeypatch):
    monkeypatch.setattr(colours, "_assigned", dict(colours._assigned))
    names = ["greedy", *(f"bot-{k}" for k in range(40))]
    alone = {name: colours.colours_of([name])[name] for name in names}
    together = colours.colours_of(reversed(names))
    assert len(set(together.values())) == len(names)
    assert together["greedy"] == alone["greedy"]
    assert {name: colours.colours_of([name])[name] for name in names} == alone


@pytest.mark.slow
def test_commands_and_pages_never_load_pyplot_and_plots_survive_a_missing_backend(folder):
    program = """
import sys, cfsim
from cfsim.cli.main import execute
assert not execute("run --strategies greedy,random --games 20 --plot command.png".split())
result = cfsim.simulate("greedy,random", 20)
cfsim.report(result, "page.html")
assert "matplotlib.pyplot" not in sys.modules
result.plot().savefig("python.png")
"""
    settings = os.environ | {"MPLBACKEND": "module://not_installed_here"}
    subprocess.run([sys.executable, "-c", program], env=settings, check=True)
    assert (folder / "python.png").stat().st_size > 10_000
