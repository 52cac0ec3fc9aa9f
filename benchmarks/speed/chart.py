"""The ratios to the peers, as a picture."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Canvas

from .figures import FASTER, Figure


def draw(figures: list[Figure], path: Path) -> None:
    shown = [figure for figure in reversed(figures) if figure.unit == FASTER and figure.charted]
    if not shown:
        raise ValueError("The chart shows the parts peers and compiled. Run one of them.")
    canvas = Canvas(figsize=(8, 1 + 0.42 * len(shown)), layout="constrained")
    axes, rows = canvas.subplots(), range(len(shown))
    colours = ["#2a9d8f" if each.against == "interpreted" else "#3f51b5" for each in shown]
    bars = axes.barh(rows, [each.median - 1 for each in shown], 0.6, left=1, color=colours)
    axes.bar_label(bars, [f"{each.median:.3g}" for each in shown], padding=4)
    axes.plot([each.target for each in shown], rows, "d", mfc="white", mec="black", label="target")
    axes.set_yticks(rows, [f"{each.work}\nagainst {each.against}" for each in shown], fontsize=9)
    medians = [each.median for each in shown]
    axes.set(xscale="log", xlim=(min(1, 0.45 * min(medians)), 1.6 * max(medians)))
    axes.set_xlabel("Times faster, in CPU time")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "speed"}):
        canvas.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
