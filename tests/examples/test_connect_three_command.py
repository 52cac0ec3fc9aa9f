"""The command `connect-three`, through real pipes."""

import re
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from commands import GAMESEARCH, gamesearch, typed

from gamesearch import Budget
from gamesearch.cli import read_game
from gamesearch.examples.connect_three import PlainConnectN
from gamesearch.examples.connect_three.command import connect_three
from gamesearch.examples.connect_three.dialogue import Starter
from gamesearch.examples.connect_three.opponent import computer

GAME = [*GAMESEARCH, "connect-three"]
ANY_COLUMN = "1\n2\n3\n4\n" * 20


def run(keys, *options, status=0):
    return gamesearch("connect-three", *options, keys=keys, status=status)


def boards(output):
    return re.findall(r"(?:[.WB](?: [.WB])*\r?\n)+(?=1)", output)


def test_the_computer_starts_when_asked_and_wins_within_its_nodes():
    output = run("what?\nComputer\n" + ANY_COLUMN)
    assert output.count("Who starts") == 2
    assert "White wins. The computer beat you." in output
    assert "It expects to win" in output
    nodes = [int(count) for count in re.findall(r"after (\d+) node", output)]
    assert 0 < max(nodes) <= 400
    stones = [len(re.findall("[WB]", board)) for board in boards(output)]
    assert stones == list(range(len(stones)))
    assert "\x1b" not in output


def test_a_person_who_follows_the_hints_wins():
    keys = ""
    while "wins." not in (output := typed(f"{keys}hint", connect_three, Starter.HUMAN, seed=3)):
        keys += re.findall(r"Hint: column (\d)", output)[-1] + ","
    assert "White wins. You beat the computer!" in output


def test_a_draw_is_announced():
    assert "it is a draw" in typed("1,1", connect_three, Starter.HUMAN, columns=1)


def test_mistakes_are_explained_and_asked_again():
    keys = "0\n9\n[bold]x\n\n²\n".encode() + b"\xff\n" + b"9" * 5000 + b"\n 1 \r\n"
    output = run(keys, "--first", "human")
    assert output.count("is not a column") == 6
    assert "'[bold]x'" in output
    assert len(boards(output)) == 3


def test_a_full_column_is_asked_again():
    output = typed("1,1", connect_three, Starter.HUMAN, rows=1, columns=5)
    assert "Column 1 is full" in output


def test_undo_goes_back_to_the_persons_turn():
    output = typed("undo,1,undo,undo,quit,1", connect_three, Starter.COMPUTER)
    shown = boards(output)
    assert (len(shown), shown[-1]) == (5, shown[1])
    assert output.count("no move to undo") == 2


def test_plain_mode_plays_hints_and_explains_with_a_students_evaluator(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Right:\n"
        "    def __init__(self, game): self.game = game\n"
        "    def __call__(self, state, player):\n"
        "        return 50 * sum(self.game.owner(state, 3, r) == player for r in range(4))\n"
    )
    options = {"evaluator": f"{tmp_path / 'mine.py'}:Right", "scale": 50, "record": tmp_path / "g"}
    output = typed("why,hint", connect_three, Starter.COMPUTER, nodes=4, plain=True, **options)
    assert re.search(r"plays column 4.*\* +4 +\+0.500 .*Hint: column 4", output, re.DOTALL)
    assert read_game(tmp_path / "g").game == PlainConnectN()


def test_an_estimate_at_the_end_of_the_range_is_not_passed_off_as_a_win(tmp_path):
    (tmp_path / "sure.py").write_text("def sure(state, player): return 1.0")
    output = typed(
        "", connect_three, Starter.COMPUTER, nodes=4, evaluator=f"{tmp_path}/sure.py:sure"
    )
    assert "It expects an unproven win" in output


def test_each_move_takes_the_nodes_of_a_new_engine(tmp_path):
    size = {"columns": 6, "rows": 5, "connect": 4}
    output = typed("hint,1,why,1,2", connect_three, Starter.HUMAN, record=tmp_path / "g", **size)
    stored = read_game(tmp_path / "g")
    fresh = [computer(stored.game).search(s.before, Budget(nodes=400)) for s in stored.steps[1::2]]
    found = re.findall(r"It expects (\S+) .* depth (\d+)", output)
    assert found == [(f"{result.value:+.2f}", str(result.depth)) for result in fresh]


def test_a_seed_repeats_a_game():
    options = "--first", "computer", "--seed", "5"
    assert run(ANY_COLUMN, *options) == run(ANY_COLUMN, *options)


def test_nodes_and_seconds_set_the_strength():
    four = partial(typed, "", connect_three, Starter.COMPUTER, columns=7, rows=6, connect=4)
    assert "after 400 nodes" in four()
    assert "after 1 node." in four(nodes=1)
    assert "after 400 nodes" not in four(seconds=0.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--nodes 0", "nodes must be"),
        ("--seconds nan", "seconds must be"),
        ("--columns 1000000", "from 1 to 32"),
        ("--connect 5", "cannot fit"),
        ("--first nobody", "nobody"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    assert message in run("", *options.split(), status=2)


def test_the_end_of_input_leaves_quietly():
    assert run("").rstrip().endswith("Goodbye.")


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_while_the_computer_thinks_saves_and_leaves_quietly_even_if_sent_twice(tmp_path):
    options = ["--first", "human", "--columns", "9", "--connect", "5", "--seconds", "100"]
    options += ["--record", tmp_path / "g"]
    with subprocess.Popen(
        [*GAME, *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"1\n")
        process.stdin.flush()
        while not process.stdout.readline().startswith(b"W . ."):
            assert process.poll() is None
        for _ in range(2):
            process.send_signal(signal.SIGINT)
            time.sleep(0.003)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, b"")
    assert b"Goodbye" in output
    assert len(read_game(tmp_path / "g").steps) == 1


LATE_SIGNAL = """
import os, signal, sys
from gamesearch.cli.app import main

class Late:
    def __del__(self, kill=os.kill, pid=os.getpid(), number=signal.{name}):
        kill(pid, number)

signal.signal(signal.{name}, signal.SIG_DFL)
late, sys.argv = Late(), ["gamesearch", "--help"]
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_while_python_shuts_down_does_not_change_the_exit_status(name):
    subprocess.run(
        [sys.executable, "-c", LATE_SIGNAL.format(name=name)], capture_output=True, check=True
    )
