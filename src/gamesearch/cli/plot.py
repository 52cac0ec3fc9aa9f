"""Ratings with their intervals, as a picture."""

import io
import warnings
from pathlib import Path
from typing import Any

from gamesearch.arena.standings import Standings
from gamesearch.errors import UsageError, missing_extra
from gamesearch.files import write_file
from gamesearch.text import printable

_ENDINGS = (".svg", ".png", ".pdf")
_LONGEST_NAME = 70
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "gamesearch", "text.parse_math": False}


def check_plot(path: Path | None) -> None:
    """Before any game is played."""
    if path is None:
        return
    if path.suffix.lower() not in _ENDINGS:
        raise UsageError(
            f"Cannot tell what to draw from the name {path}. End it in .svg, .png or .pdf."
        )
    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: there is no folder {path.parent}.")
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise UsageError(missing_extra("--plot", "plot", error)) from None


def plot(standings: Standings, title: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = [(row.name, row.elo, row.elo_interval) for row in reversed(standings.ratings)]
    rated = [(name, elo, ends) for name, elo, ends in rows if elo is not None and ends is not None]
    if not rated:
        raise UsageError("There are no ratings to plot, as the games do not link all the agents.")
    picture = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(7, 1 + 0.35 * len(rated)))
        axes = figure.subplots()
        for place, (_, elo, (_, high)) in enumerate(rated):
            axes.errorbar(elo, place, xerr=high - elo, fmt="o", color="#1f5fa8", capsize=4)
        axes.set_yticks(range(len(rated)), [_short(name) for name, _, _ in rated])
        axes.set(
            title=_short(title), xlabel="Elo, with 95% intervals", ylim=(-0.6, len(rated) - 0.4)
        )
        axes.grid(color="#e4e4e4")
        kind = path.suffix.lower()[1:]
        undated = {"Date": None} if kind == "svg" else None
        figure.savefig(picture, format=kind, dpi=150, bbox_inches="tight", metadata=undated)
    write_file(path, picture.getvalue())


def _short(name: str) -> str:
    half = _LONGEST_NAME // 2
    return printable(name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}")
