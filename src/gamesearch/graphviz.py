"""Pictures, through Graphviz's `dot` program."""

import shutil
import subprocess

from gamesearch.errors import UsageError
from gamesearch.plaintext import printable
from gamesearch.textfiles import AnyPath, as_path, write_file

_SOURCE_ENDINGS = (".dot", ".gv")
ENDINGS = (*_SOURCE_ENDINGS, ".svg", ".png", ".pdf")


def dot_label(lines: list[str]) -> str:
    """A quoted DOT string that shows `lines` as they are, whatever characters they hold."""
    # Graphviz reads entities even in plain strings.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'


def save_dot(source: str, path: AnyPath) -> None:
    """Write DOT `source`, or the picture that it describes, as the ending of `path` says.

    Raises:
        UsageError: The ending is not .svg, .png, .pdf, .dot or .gv, the file cannot be written,
            or a picture is wanted and Graphviz is not installed.
    """
    data, ending = f"{source}\n".encode(), as_path(path).suffix.lower()
    if ending not in ENDINGS:
        raise UsageError(
            f"Cannot tell what to draw from the name {path}. End it in .svg, .png, .pdf or .dot."
        )
    write_file(path, data if ending in _SOURCE_ENDINGS else _rendered(data, ending[1:]))


def _rendered(source: bytes, kind: str) -> bytes:
    program = shutil.which("dot")
    if program is None:
        raise UsageError(
            f"Drawing {kind.upper()} needs Graphviz, and its program dot was not found. Install it "
            "(apt install graphviz, brew install graphviz or winget install graphviz), or draw "
            "to a .dot file, which needs nothing."
        )
    done = subprocess.run([program, f"-T{kind}"], input=source, capture_output=True, check=False)
    if done.returncode:
        raise UsageError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
