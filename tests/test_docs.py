"""Every example in the README and the manual runs, and prints what the page says."""

import doctest
import re
import shlex
import shutil
import subprocess
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from manual import EXAMPLES, ROOT, needs_module, needs_program, run
from nbclient import NotebookClient
from runners import build_stan

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [path for path in sorted((ROOT / "symgates").rglob("*.py")) if ">>> " in path.read_text("utf-8")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def check_console(block):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *args = shlex.split(command, comments=True)
        status = int((re.search(r"# exits? (\d)", command) or [0, 0])[1])
        if program == "symgates":
            result = run(shlex.join(args))
            code, output = result.exit_code, result.output
        elif program == "make":  # of a Stan program
            code, output = int(not build_stan(Path.cwd() / f"{Path(args[-1]).name}.stan").exists()), ""
        else:
            needs_program(program)
            done = subprocess.run([program, *args], capture_output=True, encoding="utf-8", errors="replace")
            code, output = done.returncode, done.stdout if expected else ""
        assert code == status, f"{command}\n{output}"
        assert doctest.OutputChecker().check_output(expected, output, FLAGS), f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for kind, file, block in re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', text, re.M | re.S):
        if file:
            (tmp_path / file).write_text(block, "utf-8")
        elif kind == "console":
            check_console(block)
        elif kind == "pycon":
            for peer in re.findall("pgmpy|pyagrum|jax", block):
                needs_module(peer)
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`.*?`", "", page.read_text("utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings], path


def test_the_readme_lists_every_page_and_shows_the_gate_of_its_picture():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert (EXAMPLES / "alarm.toml").read_text("utf-8") in readme


def test_the_notebook_runs_and_shows_its_results(tmp_path):
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", 4)
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = {kind for output in outputs for kind in output.get("data", ())}
    assert {"text/latex", "text/markdown", "image/svg+xml"} <= shown


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_docstrings(source):
    module = import_module(".".join(source.relative_to(ROOT).with_suffix("").parts))
    assert not doctest.testmod(module, optionflags=FLAGS).failed
