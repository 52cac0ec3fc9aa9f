"""`gamesearch tree`."""

import re
import sys
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from gamesearch.cli.agents import code_option, default_evaluator
from gamesearch.cli.games import choose_game
from gamesearch.cli.moves import after_moves
from gamesearch.cli.options import CODE_HELP, EVALUATOR_HELP, Json
from gamesearch.cli.terminal import print_lines
from gamesearch.errors import UsageError, shown
from gamesearch.files import read_stream
from gamesearch.trees import Tree, parse, read, unfold
from gamesearch.trees.drawing import check_drawable, draw_report
from gamesearch.trees.report import Report, json_lines, text_lines
from gamesearch.trees.scanner import NUMBER, read_number
from gamesearch.trees.tree import MAX_BYTES
from gamesearch.values import squashed


def tree(
    file: Annotated[
        str,
        typer.Argument(
            help="A tree in the text notation, nested lists or Gambit's format; - reads stdin. "
            "With --depth, a game, such as pig:goal=20."
        ),
    ],
    prune: Annotated[
        bool, typer.Option("--prune", help="Show what left-to-right alpha-beta and Star1 skip.")
    ] = False,
    leaf_range: Annotated[
        tuple[str, str] | None,
        typer.Option(
            "--range",
            metavar="LOW HIGH",
            help="Prune, with Star1 taking every leaf to lie in this range.",
            show_default="the least and the greatest leaf",
        ),
    ] = None,
    draw: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT",
            help="Draw it: .html steps through the search; .svg, .png or .pdf by Graphviz; .dot or "
            ".mmd.",
        ),
    ] = None,
    levels: Annotated[
        int | None, typer.Option(help="Show only this many levels below the root.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(help="Take FILE as a game, and unfold this many decisions of it.")
    ] = None,
    after: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MOVE", help="With --depth: start after this move. It can be repeated."
        ),
    ] = None,
    evaluator: Annotated[
        str | None,
        typer.Option(
            help=f"With --depth: values the leaves. {EVALUATOR_HELP}.", show_default="the game's"
        ),
    ] = None,
    scale: Annotated[
        float | None,
        typer.Option(
            help="With --depth: squash the evaluator's scores into the utility range. Give the "
            "score at which a player wins about three games in four."
        ),
    ] = None,
    chance: Annotated[
        str | None,
        typer.Option(
            help=f"With --depth: a chance model, which gives the odds. {CODE_HELP}.",
            show_default="the game's odds",
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Work out a game tree: every node's value, each chance node's sum, and the best moves."""
    ends = None if leaf_range is None else (_number(leaf_range[0]), _number(leaf_range[1]))
    if depth is not None:
        found = _unfolded(file, depth, after or [], evaluator, scale, chance)
    elif after or evaluator or scale is not None or chance is not None:
        raise UsageError(
            "--after, --evaluator, --scale and --chance are for unfolding a game, so they need "
            "--depth."
        )
    else:
        found = _read(file)
    if draw is not None:
        if draw.exists() and Path(file).exists() and draw.samefile(file):
            raise UsageError(f"--draw {draw} would overwrite the tree. Give another name.")
        check_drawable(found, draw, levels)
    report = Report(found, prune, ends, levels)
    if draw is not None:
        draw_report(report, draw)
    print_lines(json_lines(report) if json else text_lines(report))


def _read(file: str) -> Tree:
    if file == "-":
        if sys.stdin is None:
            raise UsageError("Cannot read the input: it is closed.")
        return parse(read_stream(sys.stdin.buffer, "The input", MAX_BYTES))
    return read(file)


def _unfolded(
    text: str,
    depth: int,
    moves: list[str],
    evaluator: str | None,
    scale: float | None,
    chance: str | None,
) -> Tree:
    chosen = choose_game(text)
    estimate = (
        code_option("evaluator", evaluator, chosen) if evaluator else default_evaluator(chosen)
    )
    if scale is not None:
        if estimate is None:
            raise UsageError("--scale is for an evaluator, and there is none. Add --evaluator.")
        estimate = squashed(estimate, scale)
    model = None if chance is None else code_option("chance", chance, chosen)
    return unfold(chosen.game, depth, estimate, state=after_moves(chosen.game, moves), chance=model)


def _number(text: str) -> Fraction:
    if not re.fullmatch(NUMBER, text):
        raise UsageError(f"--range needs two numbers, such as -10 10, not {shown(text)}.")
    return read_number(text)
