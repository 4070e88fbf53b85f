import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from helpers import ROOT, SHIPPED

LAYERS = ["game", "kernel", "jit", "bots", "engine", "analysis", "report", "studies", "cli"]


def test_each_layer_imports_only_from_those_above():
    for depth, layer in enumerate(LAYERS):
        for path in (ROOT / "dosrollos_sim" / layer).glob("*.py"):
            modules = [
                node.module for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)
            ]
            assert not {f"dosrollos_sim.{lower}" for lower in LAYERS[depth + 1 :]} & {
                ".".join(m.split(".")[:2]) for m in modules
            }, path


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
        "d.load_bot('greedy')._functions.steal.__code__.co_filename, d.simulate()._repr_html_())"
    )
    env = os.environ | {"PYTHONPATH": os.path.abspath("site")}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert output.count(os.path.abspath("site")) == 2 and "1,000,002 games" in output
