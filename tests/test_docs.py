"""The notebooks and the manual's examples run, and its links and lists are true."""

import re
from pathlib import Path

import nbformat
import pytest
from helpers import ROOT, SHIPPED
from nbclient import NotebookClient

import dosrollos_sim
from dosrollos_sim.analysis.measures import MEASURES
from dosrollos_sim.bots.table import Table
from dosrollos_sim.game.rules import Rules

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def unexplained(names, file):
    return [name for name in names if not re.search(rf"`{re.escape(name)}(?![\w-])", page(file))]


def example(name, language):
    return re.search(f"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_stored_with_its_plots(path, monkeypatch):
    def plots():
        return sum("image/png" in out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", []))

    monkeypatch.setenv("NOTEBOOK_GAMES", "4000")
    notebook = nbformat.read(path, 4)
    stored = plots()
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    assert stored == plots() > 0


def test_the_examples_run():
    exec(example("library.md", "python"), {})
    exec(example("research.md", "python"), {})
    exec(example("events.md", "python"), {})
    Path("family.py").write_text(example("rulebooks.md", "python"))
    assert "replaces" in str(dosrollos_sim.simulate(games=6, rules={"book": "family.py"}, backend="python"))
    Path("leaning.py").write_text(example("bots.md", "python"))
    Path("position.toml").write_text(example("advice.md", "toml"))
    Path("plan.toml").write_text(example("studies.md", "toml"))
    Path("deck.csv").write_text(example("decks.md", "csv"))
    assert len(dosrollos_sim.advise("position.toml", bots="leaning.py", rollouts=100).choices) == 12
    assert dosrollos_sim.experiment("plan.toml", games=100).results["cell"].nunique() == 18
    assert len(dosrollos_sim.read_deck("deck.csv")) == 7


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / (file or path.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_public_surface_is_listed():
    assert all(getattr(dosrollos_sim, name) for name in dosrollos_sim.__all__)
    assert unexplained(dosrollos_sim.__all__, "library.md") == []
    assert unexplained([*Table._fields, *SHIPPED], "bots.md") == []
    assert unexplained(["load_b", "simul"], "library.md") == ["load_b", "simul"]


def test_every_rule_and_measure_is_explained():
    assert unexplained(Rules._fields, "rules.md") == []
    assert unexplained(MEASURES, "studies.md") == []
