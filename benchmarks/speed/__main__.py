"""Run gamesearch beside its peers, check that the values agree, and print ratios of CPU time.

The parts, all by default:

  peers      interpreted, beside easyAI and OpenSpiel
  overhead   a short search, beside bare calls of the rules
  compiled   beside interpreted
  ordinary   the same, for a corpus of games that were written with no thought of a compiler
  solving    Connect Four, compiled, beside BitBully
  startup    the wait for compiled code
  growth     time and memory for ten times the nodes
  deadlines  how late a time budget's move comes

Needs the extra `bench`.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from gamesearch import GameSearchError

from .figures import HEADING, DisagreementError
from .puzzles import read_puzzles, seeded_puzzles

# Each part's module. They are imported as needed, so that one missing peer stops only its part.
PARTS = {
    "peers": "interpreted",
    "overhead": "interpreted",
    "compiled": "compiled",
    "ordinary": "compiled",
    "solving": "solving",
    "startup": "compiled",
    "growth": "budgets",
    "deadlines": "budgets",
}


def parsed() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="of each figure (3)")
    parser.add_argument(
        "--solve",
        type=Path,
        action="append",
        metavar="FILE",
        help="positions in place of seeded ones, a line each: columns from 1, then the score",
    )
    parser.add_argument(
        "--chart", type=Path, metavar="FILE", help="draw the ratios, as .svg or .png"
    )
    options = parser.parse_args()
    for part in options.parts:
        if part not in PARTS:
            parser.error(f"There is no part {part!r}. Choose from {', '.join(PARTS)}.")
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more.")
    chart = options.chart
    if chart and not (chart.parent.is_dir() and chart.suffix in (".svg", ".png")):
        parser.error(f"--chart needs a .svg or .png file in a folder that exists, not {chart}.")
    return options


def run(options: argparse.Namespace) -> None:
    files = {path.name: read_puzzles(path) for path in options.solve or ()}
    sets = files or {"seeded games of 16 stones": seeded_puzzles(100, stones=16)}
    figures = []
    print(HEADING, flush=True)
    for part in options.parts or PARTS:
        measure = getattr(import_module(f".{PARTS[part]}", __package__), part)
        for figure in measure(options.repeats, *([sets] if part == "solving" else [])):
            print(figure, flush=True)
            figures.append(figure)
    if options.chart:
        import_module(".chart", __package__).draw(figures, options.chart)


def main() -> None:
    try:
        run(parsed())
    except ImportError as error:
        sys.exit(f'{error}. In a clone of gamesearch, run pip install ".[bench]"')
    except (OSError, ValueError, GameSearchError, DisagreementError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
