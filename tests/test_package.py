import ast
import doctest
import graphlib
import inspect
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, SHIPPED

import dosrollos_sim

LAYERS = [
    "game",
    "reading",
    "kernel",
    "jit",
    "bots",
    "rulebooks",
    "engine",
    "analysis",
    "learning",
    "environments",
    "report",
    "runs",
    "studies",
    "play",
    "cli",
]
PACKAGE = ROOT / "dosrollos_sim"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports_of(path):
    """Also those inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def layer_of(module):
    """The files at the top are plumbing that any layer may use."""
    parts = [*module.split("."), ""]
    return LAYERS.index(parts[1]) if parts[1] in LAYERS else len(LAYERS) - 1 if module == "dosrollos_sim" else -1


def test_each_layer_imports_only_from_those_above_and_nothing_goes_in_a_circle():
    graph = {name: {other for other in imports_of(path) if other in MODULES} for name, path in MODULES.items()}
    assert {path.name for path in PACKAGE.iterdir() if (path / "__init__.py").exists()} == set(LAYERS)
    assert [(name, other) for name in graph for other in graph[name] if layer_of(other) > layer_of(name)] == []
    graphlib.TopologicalSorter(graph).prepare()


def test_no_module_uses_a_private_member_of_another():
    def private_names(path):
        """Those that it defines, and those that it reads from anything but `self`."""
        defined, used = set(), set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls", "super()"):
                used.add(node.attr)
            elif isinstance(node, ast.ImportFrom):
                used |= {alias.name for alias in node.names}
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                defined.add(node.name)
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                defined.add(getattr(node, "id", None) or getattr(node, "attr", ""))
        return [{name for name in names if re.match("_[^_]", name)} for names in (defined, used)]

    found = {name: private_names(path) for name, path in MODULES.items()}
    ours = set().union(*(defined for defined, _ in found.values())) - {
        "_asdict",
        "_fields",
        "_replace",
        "_get_module_for_linking",
    }  # these are libraries'
    assert {name: used & ours - defined for name, (defined, used) in found.items() if used & ours - defined} == {}


def test_the_compilers_internals_are_used_only_where_the_manual_says():
    manual = (ROOT / "docs/design.md").read_text("utf-8")
    for name, path in MODULES.items():
        if any(re.match(r"llvmlite|numba\.(core|extending|cuda\.)", other) for other in imports_of(path)):
            assert re.match(
                r"dosrollos_sim\.(jit\.|bots\.compile\.|engine\.backends\.cuda\.|rulebooks\.compiled)", name
            )
            assert f"/{path.name}`" in manual


def test_every_public_function_spells_out_its_keywords():
    functions = [getattr(dosrollos_sim, name) for name in dosrollos_sim.__all__]
    functions += [member for kind in (dosrollos_sim.Result, dosrollos_sim.Replay) for member in vars(kind).values()]
    for function in filter(inspect.isfunction, functions):
        assert not inspect.getfullargspec(function).varkw, function


CALLS = [name for name in dosrollos_sim.__all__ if inspect.isfunction(getattr(dosrollos_sim, name))]


@pytest.mark.parametrize("name", CALLS)
def test_a_public_call_explains_each_parameter_and_its_example_runs(name):
    function = getattr(dosrollos_sim, name)
    manual = inspect.getdoc(function)
    unexplained = {one for one in inspect.signature(function).parameters if f"\n{one}: " not in manual}
    assert unexplained == set() or name == "resume"  # which takes the keywords of the study that it continues
    examples = doctest.DocTestParser().get_examples(manual)
    assert examples
    exec("".join(example.source for example in examples), {"dr": dosrollos_sim})


def test_a_keyword_that_a_study_lacks_is_refused():
    with pytest.raises(TypeError, match="scheduler"):
        dosrollos_sim.solve(scheduler="local")


def test_a_type_checker_catches_a_users_slips():
    pytest.importorskip("mypy")
    lines = [
        "import dosrollos_sim as dr",
        "result = dr.simulate(games=1e5, threads=2)",
        "result.win_rates, dr.tournament().ranking",
    ]
    lines += ["def steal(table: dr.Table) -> int: return table.totals.bolt + table.rules.target"]
    Path("script.py").write_text(
        "\n".join([*lines, "dr.simulatee()", "result.win_ratez", "dr.simulate(backend='pyton')"])
    )
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--follow-imports=silent",
        "--ignore-missing-imports",
        "--cache-dir",
        ROOT / ".mypy_cache/user",
        "script.py",
    ]
    report = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"MYPYPATH": str(ROOT)}).stdout
    assert re.findall(r"script.py:(\d+): error", report) == ["5", "6", "7"]


def test_a_wheel_built_from_the_sdist_plays_the_main_job():
    for name in ("dosrollos_sim", "strategies"):
        shutil.copytree(ROOT / name, f"source/{name}")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source"], check=True, capture_output=True
    )
    shutil.rmtree("source")
    zipfile.ZipFile(next(Path("dist").glob("*.whl"))).extractall("site")
    assert len(list(Path("site/dosrollos_sim/strategies").glob("[!_]*.py"))) == len(SHIPPED)
    code = (
        "import dosrollos_sim as d; print(d.__file__, "
        "d.load_bot('greedy').parts.functions.steal.__code__.co_filename, d.load_bot('master'), "
        "d.simulate()._repr_html_())"
    )
    env = os.environ | {"PYTHONPATH": os.path.abspath("site")}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert output.count(os.path.abspath("site")) == 2
    assert "1,000,002 games" in output


def test_simple_bots_that_are_already_compiled_play_without_starting_numba():
    code = "import sys, dosrollos_sim as dr; dr.simulate('greedy,leader-hunter', 6); print('numba' in sys.modules)"
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2)]
    assert runs[1].strip() == "False"
