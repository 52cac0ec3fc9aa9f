"""A game of RISK at the terminal: what a person is shown and asked, and the commands they have."""

import shutil
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile
from random import Random
from typing import Any

from gamesearch import Agent, GameSearchError, IllegalActionError, Result, Step
from gamesearch.cli import Dialogue, Quit

from . import commentary, screen
from .attacks import attack_table, odds_text
from .game import Risk
from .planner import Planner, PlannerResult
from .position import ADVANCE, ATTACK, COLOURS, PLACE, STOP, Action, Position
from .wording import could_be_placement, name_of

_HELP = """\
Take every territory to win. In a turn you place your new armies on one
territory, attack as often as you like, and stop.
{rule}
On the map, R4 means 4 red armies and B2 means 2 blue ones. Name a territory
as the map does, by its number, or by any part of its name that is clear.
  To place:   3
  To attack:  3 5 (from, then to; the target alone will do if that is clear)
  To move in after a conquest: a number, or all
  To end your turn: stop
map      the board                  attacks  all your attacks, best first
fronts   who faces whom             list     numbers and names, by continent
borders  every border               dice     the last turn, roll by roll
hint     the computer's advice      why      its reasons (also why 2, why all)
undo     take back a move           save F   keep the game in the file F
help     this text                  quit     leave"""
_RULES = (
    "An attack needs 2 more armies than its target, and each side loses as many as\n"
    "the target had.",
    "An attack needs 2 armies, and goes on until the target falls or only 1 is left.",
)
_ROWS_WITH_NO_MAP = 16  # of attacks


class RiskDialogue(Dialogue[Position, Action]):
    """Tells a person's battles as they happen, and an agent's turn once it is over."""

    explains_first = True  # the placement, which settles the plan for the turn

    def __init__(
        self,
        game: Risk,
        agents: Sequence[Agent[Position, Action] | None],
        adviser: Callable[[], Agent[Position, Action]],
        *,
        seed: int | None = None,
        rolls: bool = False,
    ) -> None:
        self._game, self._dice, self._rolls = game, commentary.WatchedDice(game), rolls
        super().__init__(self._dice, agents, adviser, seed=seed, max_steps=10**8)
        self._render = lru_cache(maxsize=1)(game.render)  # a prompt measures the map, and shows it
        self._people = [seat for seat, agent in enumerate(agents) if agent is None]
        self._typed_ahead: str | Quit | None = None
        self._news = ""  # the summary of the turn that has just ended
        self._last_saved: Step[Position, Action] | None = None
        self.on_show: Callable[[Position], None] = lambda state: None
        self.save: Callable[[str], str] | None = None  # takes a file's name, and gives a message

    def introduce(self, names: Sequence[str]) -> None:
        rule = "dice" if self._game.dice else "fixed battles"
        text = f"Red is {names[0]} and blue is {names[1]}, with {rule} (seed {self.seed})."
        self._paint(screen.wrapped(text))
        if any(name == "human" for name in names):
            self.say("Type help at any time.")

    def play(self, steps: Sequence[Step[Position, Action]] = ()) -> None:
        if steps:
            self.say(f"Going on from turn {steps[-1].after.turn + 1}.")
            if self._skips_map(steps[-1].after):
                self._paint(self._render(steps[-1].after), steps[-1].after)
        elif self.state.player not in self._people:
            self.show(self.state)
        super().play(steps)

    def replay(self, start: Position, steps: Sequence[Step[Position, Action]]) -> None:
        self._people = []  # so that every turn is summed up
        self._last_saved = steps[-1] if steps else None  # it may be in the middle of a turn
        super().replay(start, steps)

    def choose(self, state: Position, rng: Random, /) -> Action:
        """A script may leave out a `stop` that has no alternative: it goes on, or just ends."""
        typed, self._typed_ahead = self._typed_ahead, None
        if isinstance(typed, Quit):
            raise typed
        try:
            return self.read(state, typed) if typed else super().choose(state, rng)
        except IllegalActionError as mistake:
            self.say(str(mistake))
            return super().choose(state, rng)
        except Quit as leaving:
            if not self._script_must_stop(state):
                raise
            self._typed_ahead = leaving
            return STOP

    def show(self, state: Position) -> None:
        self.on_show(state)
        if not self._skips_map(state):
            self._paint(self._render(state), state)
            if self._spare_rows(state) < 0 and sys.stdout.isatty():
                self._paint(self._news)  # a large map has pushed it off the screen
        self._news = ""

    def offer(self, state: Position) -> None:
        if state.phase == ATTACK and not self._must_stop(state):
            spare = self._spare_rows(state)
            rows = spare if spare >= 0 else _ROWS_WITH_NO_MAP
            self._paint(attack_table(self._game, state, rows))

    def prompt(self, state: Position) -> str:
        colour, legal = COLOURS[state.player].title(), self._game.actions(state)
        if state.phase == PLACE:
            return f"{colour}, place {legal[0][1]} armies on: "
        if state.phase == ADVANCE:
            target = screen.shortened(name_of(self._game.board, state.target), 24)
            return f"{colour}, how many move into {target} (1 to {len(legal)}, or all)? "
        if legal == [STOP]:
            return f"{colour}, you can make no more attacks. Type stop, or press Enter: "
        return f"{colour}, attack (from, to) or stop: "

    def read(self, state: Position, text: str) -> Action:
        if self._script_must_stop(state) and could_be_placement(self._game.board, text):
            self._typed_ahead = text
            return STOP
        if not text and self._must_stop(state):
            return STOP
        return self._game.parse_action(state, text)

    def tell(self, step: Step[Position, Action]) -> None:
        game = self._game
        if step.before.turn % 2 in self._people:
            self._paint("\n".join(commentary.battle(game, step, self._dice)))
        elif self.pauses(step) or step is self._last_saved:
            self._tell_turn(self._turn(step.before.turn), in_full=self._rolls)

    def pauses(self, step: Step[Position, Action]) -> bool:
        return step.after.phase == PLACE or self._game.is_terminal(step.after)

    def seat_name(self, seat: int) -> str:
        return COLOURS[seat]

    def help(self) -> None:
        self.terminal.say(_HELP.format(rule=_RULES[bool(self._game.dice)]))

    def hint(self, state: Position, action: Action, result: Result[Action] | None) -> None:
        text = f"Hint: {self._game.action_name(state, action)}"
        if self._game.dice and state.phase == ATTACK and action != STOP:
            text += f" ({odds_text(*map(state.strength, action))})"
        self.say(text)

    def analyse(
        self, agent: Any, state: Position, result: Result[Action] | None
    ) -> list[Result[Action]]:
        if isinstance(agent.engine, Planner) and isinstance(result, PlannerResult):
            played = [step.action for step in self.steps if step.before == state]
            return agent.engine.reconsider(state, result, played)
        return super().analyse(agent, state, result)

    def command(self, text: str) -> bool:
        game, state, word = self._game, self.state, text.lower()
        views = {"fronts": screen.fronts, "list": screen.listing, "borders": screen.borders}
        if word in ("map", "board"):
            self._paint(self._render(state), state)
        elif word in views:
            self._paint("\n".join(views[word](game.board, state)))
        elif word == "attacks":
            possible = state.phase == ATTACK and not self._must_stop(state)
            self._paint(attack_table(game, state, None) if possible else "You cannot attack now.")
        elif word in ("dice", "log"):
            # A person has seen their own dice. In a replay, it is the turn that was just told.
            turn = state.turn - 1 if self._people or not self.steps else self.steps[-1].before.turn
            self._tell_turn(self._turn(turn), in_full=True)
        elif word.partition(" ")[0] == "save" and self.save is not None:
            self._save(self.save, text[len("save") :].strip())
        elif not word and self._people:
            return not self._must_stop(state)  # Enter ends such a turn, and otherwise asks again
        else:
            return super().command(text)
        return True

    def _skips_map(self, state: Position) -> bool:
        """Whether the dice just told, or the attacks, need the screen more than the map does."""
        is_crowded = state.phase == ATTACK and self._spare_rows(state) < 0
        return bool(self._people) and (state.phase == ADVANCE or is_crowded)

    def _spare_rows(self, state: Position) -> int:
        """What the position, a battle's result, a title and a prompt leave of the screen."""
        return shutil.get_terminal_size().lines - len(self._render(state).splitlines()) - 3

    def _must_stop(self, state: Position) -> bool:
        return self._game.actions(state) == [STOP]

    def _script_must_stop(self, state: Position) -> bool:
        return self._must_stop(state) and not (sys.stdin and sys.stdin.isatty())

    def _turn(self, turn: int) -> list[Step[Position, Action]]:
        latest = takewhile(lambda step: step.before.turn >= turn, reversed(self.steps))
        return [step for step in latest if step.before.turn == turn][::-1]

    def _tell_turn(self, turn: commentary.Steps, *, in_full: bool) -> None:
        if not turn:
            self.say("No turn has ended yet.")
        elif in_full:
            self._paint("\n".join(commentary.details(self._game, turn, self._dice)))
        else:
            self._news = screen.wrapped(commentary.summary(self._game, turn))
            self._paint(self._news)

    def _save(self, save: Callable[[str], str], file: str) -> None:
        try:
            self.say(save(file) if file else "Name a file, as in: save mine.jsonl")
        except GameSearchError as error:
            self.say(str(error))

    def _paint(self, text: str, state: Position | None = None) -> None:
        if text:
            self.terminal.say(text, screen.styles(self._game.board, state))


class Human:
    """The agent `human`, for `play`. It raises `Quit` if the person leaves, and has no undo."""

    def __init__(self, game: Risk, adviser: Agent[Position, Action]) -> None:
        self._game, self._adviser = game, adviser

    def choose(self, state: Position, rng: Random, /) -> Action:
        if self._game.actions(state) == [STOP]:
            return STOP
        return RiskDialogue(self._game, [None, None], lambda: self._adviser).choose(state, rng)
