"""A compiler from ordinary Python to LLVM's IR. It knows nothing of games or engines.

Follow one function through it in this order:

1. `source` finds the function's syntax tree.
2. `inference` keeps one specialisation of it for each list of argument types, and translates each
   again until no type widens. The types are in `types`, and `constants` reads them off real values.
3. `statements` and `expressions` walk the tree. They hand each kind of work to the module that is
   named for it: `calls`, `functions`, `attributes`, `iteration`, `operators` and so on.
4. `flow` and `memory` write the branches, loads and stores, into the blocks of `ir`.
5. `module` links the functions, and `guards` gives each rule its way back to the interpreter.

Builtins and containers are not here. They are Python in `native.library`, compiled like any other.
"""

# The stages call each other, so the order in which they are first imported matters.
from gamesearch.native.compiler import conversions  # noqa: F401, I001
from gamesearch.native.compiler import calls  # noqa: F401
