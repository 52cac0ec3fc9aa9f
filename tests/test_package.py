"""The package as users meet it: its imports, its types and its documents."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import gamesearch
from gamesearch import trees

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples_in(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)


@pytest.mark.parametrize("page", [p for p in PAGES if examples_in(p)], ids=lambda page: page.name)
def test_the_examples_print_what_they_say(page):
    source = examples_in(page)
    done = python(source)
    assert done.stderr == ""
    assert done.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", source)


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    listed = re.findall(r"::: gamesearch\.(\w+)\n", reference)
    assert {*listed, "Minimax"} == set(gamesearch.__all__)
    assert all(hasattr(gamesearch, name) for name in gamesearch.__all__)
    assert set(re.findall(r"::: gamesearch\.trees\.(\w+)", reference)) == set(trees.__all__)


def test_importing_loads_nothing_heavy():
    done = python(
        "import sys; from gamesearch import *; import gamesearch.examples.connect_three;"
        "print({'numba', 'numpy', 'rich', 'typer'} & set(sys.modules))"
    )
    assert done.stdout == "set()\n"


def test_without_numba_only_native_mode_is_missing():
    source = "import sys; sys.modules['numba'] = sys.modules['numpy'] = None\n"
    done = python(source + examples_in(PAGES[0]) + "AlphaBeta(game, native=True)")
    assert done.stdout == "1 1.0 True\n"
    assert re.search(r'NativeError: .*pip install "\.\[native\]"', done.stderr)


def test_a_type_checker_infers_the_action_and_flags_a_wrong_game(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    script = tmp_path / "project.py"
    script.write_text(
        examples_in(ROOT / "docs/index.md")
        + "reveal_type(result.action)\n"
        + "class Wrong(Nim):\n    actions: None = None  # type: ignore[assignment]\n"
        + "AlphaBeta(Wrong())\n"
    )
    monkeypatch.setenv("MYPYPATH", str(ROOT / "src"))
    options = ["--strict", "--follow-imports=silent", "--cache-dir", str(tmp_path / "cache")]
    report, _, _ = api.run([*options, str(script)])
    assert re.search(r'Revealed type is "(builtins\.)?int"', report)
    assert re.findall(r"error: .*?\"(\w+)\" has incompatible", report) == ["AlphaBeta"]
    assert "Found 1 error" in report
