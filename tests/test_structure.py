"""The shape of the project: imports run one way, and the wheel holds every package."""

import ast
import os
import re
import subprocess
import sys
import tomllib

import pytest
from manual import ROOT

LAYERS = re.findall(
    r"`(\w+)`",
    " ".join(re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M)),
)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    later = {f"symgates.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]}
    for path in (ROOT / "symgates" / layer).rglob("*.py"):
        imports = [
            it for it in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(it, ast.ImportFrom)
        ]
        assert not later & {".".join(it.module.split(".")[:2]) for it in imports}, path


def test_every_package_is_a_layer_and_is_shipped():
    packages = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "symgates").rglob("__init__.py")
    }
    shipped = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert packages | {"symgates.templates"} == set(shipped)
    assert {name.split(".")[1] for name in packages - {"symgates"}} == set(LAYERS)


def test_a_table_needs_neither_sympy_nor_the_solver():
    script = "import sys, symgates; str(symgates.gate('noisy-max').table()); print({'sympy', 'z3'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_a_table_as_text_loads_no_latex():
    script = "import sys, symgates; str(symgates.gate('noisy-or').table()); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "symgates.render.tables.plain" in modules and "latex" not in modules


def test_compiled_grammars_are_kept_with_the_bytecode_and_mended(tmp_path):
    def table(**settings):
        environment = {
            **os.environ,
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(tmp_path),
            **settings,
        }
        command = [sys.executable, "-m", "symgates", "table", "noisy-or"]
        return subprocess.run(command, env=environment, capture_output=True, check=True)

    plain = table(PYTHONDONTWRITEBYTECODE="1").stdout
    assert not list(tmp_path.iterdir())
    assert table().stdout == plain == table().stdout
    (parser,) = tmp_path.rglob("*.parser")
    parser.write_bytes(parser.read_bytes()[:200])
    assert (table().stdout, table().stderr) == (plain, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    "keys",
    [
        'combine = "sum(ζ)"\nn = 5000',
        'combine = "sum((7*i*i*i + 1)*ζ[i] for i in parents) % 999983"\nn = 80',
        'formula = "sum(prod(P(ζ[i] == y) for i in S) for S in subsets(parents, 20))"\nn = 60',
        'combine = "any(ζ) + sum(0 for a in range(9999) for b in range(9999))"',
        'combine = "any(ζ)"\nn = 64',
    ],
)
def test_past_a_limit_the_refusal_fits_in_little_memory(keys, tmp_path):
    path = tmp_path / "large.toml"
    path.write_text(
        f'calculus = "sum-product"\n{keys}\nlocal = {{ 0 = [1, 0], 1 = ["q_i", "rest"] }}\n', "utf-8"
    )
    script = "from resource import *; setrlimit(RLIMIT_AS, (2**30, 2**30)); import symgates.__main__"
    done = subprocess.run([sys.executable, "-c", script, "table", path], capture_output=True, text=True)
    assert done.returncode == 2
    assert re.search("limit|more than", done.stderr) and "memory" not in done.stderr.replace(str(path), "")
