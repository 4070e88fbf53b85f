"""Plots and pages."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import dosrollos_sim as dr
from dosrollos_sim.report.charts import label


@pytest.fixture(scope="module")
def result():
    return dr.simulate("revenge,greedy,random", 2400, rules={"max_rolls": 150}, seed=1)


def test_plots_follow_matplotlibs_habits(result):
    figure = result.plot_seats()
    assert plt.gcf() is figure
    plt.savefig("seats.png")
    assert plt.imread("seats.png")[..., :3].std() > 0.05
    _, (left, right) = plt.subplots(1, 2)
    assert result.plot_win_rates(ax=left) is left
    assert left.lines
    result.replay(1).plot(ax=right)
    assert len(right.child_axes) == 2
    assert len(plt.get_fignums()) == 2


def test_plots_are_legible_in_a_dark_style_and_many_series_stay_distinct():
    study = dr.experiment(
        {
            "games": 16,
            "measures": "mean_rolls",
            "grid": {
                "bots": "greedy",
                "players": range(2, 7),
                "rules": {"rolls_per_turn": [1, 2, 3, 4], "target": range(10, 70, 10)},
            },
        }
    )
    with plt.style.context("dark_background"):
        figure = study.plot()
    lines = [bars.lines[0] for bars in figure.axes[0].containers]
    assert len({(line.get_color(), line.get_marker(), line.get_linestyle()) for line in lines}) == len(lines) == 20
    assert all(min(plt.matplotlib.colors.to_rgb(text.get_color())) > 0.6 for text in figure.texts)


def test_users_text_stays_text_in_pages_files_and_plots():
    family = "👨\u200d👩\u200d👧"
    position = dr.Position(held={"A\x1b[2J": [3], family: [7]}, row=[4, 5, 6], rules={"max_rolls": 60})
    odds = dr.odds(position, bots="greedy", rollouts=100, seed=1, out="run", plots=False)
    for shown in (str(odds), *(Path("run", name).read_text("utf-8") for name in ("report.html", "chances.csv"))):
        assert "\x1b" not in shown
        assert family in shown
    assert Path("run/chances.csv").read_text("utf-8").splitlines()[1].startswith("1,")
    assert '"seat": 1,' in odds.to_json()
    assert "nobody" in odds.to_json()
    assert label("The first " + "long " * 30 + "end", 48, 1).startswith("The first")
    assert label("x " * 99 + "end").endswith("end")


def test_a_plot_finds_a_font_for_a_name_or_says_that_there_is_none(caplog):
    figure = dr.odds(dr.Position(held={"小明": [], "Ana": []}), bots="greedy", rollouts=10).plot()
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure.savefig("plot.png")
    assert any("missing from" in str(warning.message) for warning in caught) == ("no font here has it" in caplog.text)


def test_plots_saved_from_several_threads_leave_warnings_on():
    result, before = dr.simulate(games=6), list(warnings.filters)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: result.save(f"run-{n}"), range(3)))
    assert warnings.filters == before
