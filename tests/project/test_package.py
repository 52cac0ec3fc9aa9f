"""What the package needs in order to be imported."""

import re
import subprocess
import sys

from pages import ROOT, python_in


def python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)


def test_importing_loads_nothing_heavy():
    done = python(
        "import sys; from gamesearch import *; import gamesearch.examples.connect_three;"
        "print({'llvmlite', 'msgspec', 'numpy', 'rich', 'typer'} & set(sys.modules))"
    )
    assert done.stdout == "set()\n"


def test_without_llvm_only_native_mode_is_missing():
    source = "import sys; sys.modules['llvmlite'] = sys.modules['numpy'] = None\n"
    done = python(source + python_in(ROOT / "README.md") + "AlphaBeta(game, native=True)")
    assert done.stdout == "1 1.0 True\n"
    assert re.search(r'NativeError: .*pip install "\.\[native\]"', done.stderr)
