"""The program in docs/pygame.md, played through its window.

A player is a generator, which is resumed after every frame that the program draws.
"""

import copy
import sys
import threading
from types import ModuleType

import pytest
from pages import ROOT, python_in

from gamesearch import AlphaBeta

pygame = pytest.importorskip("pygame")

OPENING = (2, 3)
PATIENCE = 3000  # frames; only a failing test waits for them all


class Window:
    """The program, and what its frames and searches have been."""

    def __init__(self, program):
        self.program, self.game, self.thinker = program, None, None
        self.estimates, self.results, self.broken = 0, [], False
        self._run, self._draw, self._evaluate = program.run, program.draw, program.evaluate
        results = self.results

        class Watched(AlphaBeta):
            def search(self, *arguments, **options):
                results.append(super().search(*arguments, **options))
                return results[-1]

        program.AlphaBeta, program.evaluate = Watched, self._estimate

    def _estimate(self, state, player):
        self.estimates += 1
        if self.broken:
            raise ZeroDivisionError("a bug in the evaluator")
        return self._evaluate(state, player)

    def run(self, player, seconds=30):
        """Close the window when `player` ends. By default, no search ends by itself."""
        ended = []

        def script():
            yield from player
            ended.append(True)
            pygame.event.post(pygame.event.Event(pygame.QUIT))
            yield
            pytest.fail("The window did not close.")

        def draw(screen, font, game):
            self._draw(screen, font, game)
            self.game = game
            next(steps)

        def run(game, thinker):
            self.thinker = thinker
            self._run(game, thinker)

        steps, threads = script(), set(threading.enumerate())
        self.program.run, self.program.draw = run, draw
        try:
            self.program.main(seconds)
        finally:
            assert set(threading.enumerate()) <= threads
        assert ended

    def click(self, row, column):
        position = (column * self.program.CELL + 9, row * self.program.CELL + 9)
        pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=1))

    def press(self, key):
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))

    def discs(self):
        """As the screen shows them."""
        cell, screen = self.program.CELL, pygame.display.get_surface()
        marks = {(0, 0, 0): "B", (255, 255, 255): "W"}
        centres = range(cell // 2, 8 * cell, cell)
        return [[marks.get(screen.get_at((x, y))[:3], ".") for x in centres] for y in centres]

    def after(self, *moves):
        game = self.program.Reversi()
        for move in moves:
            game.play(*move)
        return game.board

    def thinking(self):
        """Wait for a frame before which the search has made progress."""
        before = self.estimates
        yield from until(lambda: self.estimates > before)


def until(condition):
    for _ in range(PATIENCE):
        yield
        if condition():
            return
    pytest.fail("The window never got there.")


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    program = ModuleType("reversi")
    monkeypatch.setitem(sys.modules, "reversi", program)
    exec(python_in(ROOT / "docs/pygame.md", "reversi.py"), vars(program))
    return Window(program)


def test_searching_leaves_the_callers_game_as_it_was(window):
    program = window.program
    game = program.Reversi()
    game.play(*OPENING)
    before = copy.deepcopy(vars(game))
    result = AlphaBeta(program.Rules()).search(program.freeze(game), program.Budget(depth=2))
    assert result.action in game.legal_moves()
    assert vars(game) == before == vars(program.thaw(program.freeze(game)))


def test_the_reply_is_played_when_the_time_is_up(window):
    def player():
        window.click(0, 0)  # not legal
        window.click(*OPENING)
        yield from until(lambda: window.results and window.game.turn == "B")
        [result] = window.results
        assert result.stopped == "seconds"
        assert window.discs() == window.after(OPENING, result.action)

    window.run(player(), seconds=0.05)


def test_frames_are_drawn_during_a_search_until_space_ends_it(window):
    def player():
        moves = []
        for turn in range(2):  # the first Space must not cut the second search short
            moves.append(window.game.legal_moves()[0])
            window.click(*moves[-1])
            for _ in range(5):
                yield from window.thinking()
            window.click(*window.game.legal_moves()[0])  # out of turn
            yield
            assert len(window.results) == turn
            assert window.discs() == window.after(*moves)
            window.press(pygame.K_SPACE)
            yield from until(lambda: window.game.turn == "B")
            moves.append(window.results[turn].action)
            assert window.results[turn].stopped == "cancelled"
            assert window.discs() == window.after(*moves)

    window.run(player())


@pytest.mark.parametrize("ready", [False, True], ids=["in mid-search", "with the move ready"])
def test_a_new_game_never_gets_the_old_games_move(window, ready):
    def player():
        window.click(*OPENING)
        yield from window.thinking()
        if ready:
            window.thinker.hurry()
            window.thinker.search.result()
        window.press(pygame.K_n)
        window.click(5, 4)  # in the same frame, so that it is the opponent's turn again
        yield
        yield from window.thinking()
        assert [result.stopped for result in window.results] == ["cancelled"]
        assert window.discs() == window.after((5, 4))
        window.press(pygame.K_SPACE)
        yield from until(lambda: window.game.turn == "B")
        stale, fresh = window.results
        assert stale.action != fresh.action
        assert window.discs() == window.after((5, 4), fresh.action)

    window.run(player())


def test_closing_the_window_stops_the_search(window):
    def player():
        window.click(*OPENING)
        yield from window.thinking()

    window.run(player())
    assert [result.stopped for result in window.results] == ["cancelled"]
    assert window.game.board == window.after(OPENING)


@pytest.mark.parametrize("then", ["wait", "new game", "close"])
def test_an_exception_in_the_thread_reaches_the_caller(window, then):
    def player():
        window.click(*OPENING)
        yield from window.thinking()
        window.broken = True
        window.thinker.search.exception()  # it has failed, and no frame has seen that yet
        if then == "new game":
            window.press(pygame.K_n)
        if then != "close":
            yield
            pytest.fail("The program went on.")

    with pytest.raises(ZeroDivisionError, match="a bug in the evaluator"):
        window.run(player())
