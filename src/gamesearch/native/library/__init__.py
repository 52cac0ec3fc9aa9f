"""Python's builtins and containers, written in the Python that compiles. They only run compiled.

`stands_for` puts a class or a function here in the place of a builtin one. Importing this package
registers them all.
"""

from gamesearch.native.library import (  # noqa: F401
    dicts,
    functions,
    iterators,
    lists,
    numbers,
    sequences,
    sets,
    strings,
)
