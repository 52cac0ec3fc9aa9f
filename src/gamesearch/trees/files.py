"""Trees from text and from files, and back."""

from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.files import AnyPath, as_path, read_text, write_file
from gamesearch.trees.efg import EfgReader, is_efg
from gamesearch.trees.limits import MOST_BYTES
from gamesearch.trees.notation import NotationReader
from gamesearch.trees.tree import Tree, layout_of, tree_of
from gamesearch.trees.writers import as_efg, as_notation


def parse(text: str) -> Tree:
    """The tree that `text` holds, in the text notation or in Gambit's format.

    Raises:
        FormatError: The text is wrong, ambiguous or past a limit.
    """
    if not isinstance(text, str):
        raise UsageError(f"parse needs a str, not {shown(text)}. For a file, use read(path).")
    if len(text) > MOST_BYTES:
        raise FormatError(f"The text is longer than the limit of {MOST_BYTES:,} characters.")
    return parse_named(text, "")


def read(path: AnyPath) -> Tree:
    """The tree in a file. Its content decides the format, and its encoding is detected.

    Raises:
        FormatError: The file cannot be read, or is wrong, ambiguous or past a limit.
    """
    return parse_named(read_text(path, MOST_BYTES), str(path))


def write(tree: Tree, path: AnyPath) -> None:
    """Save a tree in UTF-8: in Gambit's format if `path` ends in `.efg`, or else as `str(tree)`."""
    writer = as_efg if as_path(path).suffix.lower() == ".efg" else as_notation
    write_file(path, f"{writer(layout_of(tree))}\n".encode(errors="backslashreplace"))


def parse_named(text: str, name: str) -> Tree:
    return tree_of((EfgReader if is_efg(text) else NotationReader)(text, name).layout())
