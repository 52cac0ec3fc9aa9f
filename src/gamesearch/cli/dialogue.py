"""`Dialogue`: one game at the terminal, with the commands `hint`, `why` and `undo`.

`gamesearch play` uses it as it is. A game's own command overrides the methods that do the wording.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from random import Random
from typing import Any, Generic

from gamesearch.arena.agents import agent_name, check_name_count
from gamesearch.arena.referee import MAX_STEPS, Referee, Step, check_agent, check_seats
from gamesearch.cli.advice import Advice, Decision, closer_look, no_evaluator
from gamesearch.cli.moves import outlook, read_action, spellings, step_text
from gamesearch.cli.terminal import Terminal
from gamesearch.errors import GameSearchError, shown
from gamesearch.hidden import hides_information
from gamesearch.protocols import CHANCE, A, Agent, Game, S
from gamesearch.result import Result
from gamesearch.rules import Rules, move_name, render
from gamesearch.solving.cfr.strategy import Strategy
from gamesearch.text import listed, wrapped


class _Undo(Exception):  # noqa: N818 (a request, not an error)
    """Leaves a person's turn, after its steps have been taken back."""


class Dialogue(Generic[S, A]):
    """One game at the terminal. To word it in your own way, override the methods from `show` on.

    If the game has hidden information, a person is shown only their own information state. Then no
    step is told, there is no `undo`, and `why` explains only a hint.

    Args:
        game: The rules.
        agents: For each seat, an agent, or None for a person.
        adviser: Builds the agent that gives hints if no opponent searches. It is called on demand.
        names: What to call each seat.
        seed: Decides the dice and the agents' random choices. By default one is drawn.
        max_steps: The most actions and outcomes before the game counts as endless.

    Attributes:
        steps: Every step so far, without those that were undone.
        state: The current state.
        seed: The seed, whether it was given or drawn.
        terminal: Where it reads and writes.
        explains_first: Whether `why` explains the first decision of a turn, and not the last.
    """

    explains_first = False

    def __init__(
        self,
        game: Game[S, A],
        agents: Sequence[Agent[S, A] | None],
        adviser: Callable[[], Agent[S, A]],
        *,
        names: Sequence[str] | None = None,
        seed: int | None = None,
        max_steps: int = MAX_STEPS,
    ) -> None:
        self._rules, self._agents = Rules(game), agents
        check_seats(self._rules, agents)
        for seat, agent in enumerate(agents):
            if agent is not None:
                check_agent(f"for seat {seat}", agent)
        self._names = names or ["human" if each is None else agent_name(each) for each in agents]
        check_name_count(self._names, len(agents))
        self._referee = Referee(self._rules, seed, max_steps)
        self._people = [seat for seat, agent in enumerate(agents) if agent is None]
        self._is_secret = bool(self._people) and hides_information(game)
        if self._is_secret:
            self._rules.require_information("A game with determinize")
        self._viewer: int | None = None  # the seat whose secrets are on the screen
        self._new_advice = partial(Advice, game, agents, adviser, self.analyse, self.seat_name)
        self._advice = self._new_advice(self._is_secret)
        self._hinted: Decision | None = None  # in the current state
        self.steps: list[Step[S, A]] = []
        self.state, self.seed, self.terminal = game.initial(), self._referee.seed, Terminal()
        self._rules.check_state(self.state)

    def play(self, steps: Sequence[Step[S, A]] = ()) -> None:
        """Play to the end of the game, going on from `steps` if it has already begun.

        Raises:
            Quit: The person left. `steps` holds the game so far.
        """
        self._go_to(steps[-1].after if steps else self.state, steps)
        seated = [self if agent is None else agent for agent in self._agents]
        while not self._rules.is_terminal(self.state):
            try:
                step = self._referee.step(self.state, seated)
            except _Undo:
                continue
            self.steps.append(step)
            self.state = step.after
            self.tell(step)

    def replay(self, start: S, steps: Sequence[Step[S, A]]) -> None:
        """Step through a game that has been played, forwards and back.

        Raises:
            Quit: The person left before the end.
        """
        self._is_secret, self._advice = False, self._new_advice(False)  # that game is past
        self._go_to(start, steps)
        ends = [0, *(n for n, step in enumerate(steps[:-1], 1) if self.pauses(step)), len(steps)]
        place, last = 0, len(ends) - 1 if steps else 0
        while place <= last:
            self.steps = list(steps[: ends[place]])
            self.state = self.steps[-1].after if self.steps else start
            for step in steps[ends[max(0, place - 1)] : ends[place]]:
                self.tell(step)
            self.show(self.state)
            place = self._next_place(place, last)

    def choose(self, state: S, rng: Random, /) -> A:
        """Ask a person for their move, and answer their commands meanwhile. It is an `Agent`."""
        self.state, self._hinted = state, None
        game = self._rules.game
        ways = (way for action in game.actions(state) for way in spellings(game, state, action))
        moves = {case for way in ways for case in (way, way.lower())}  # these beat any command
        self.show(state)
        self.offer(state)
        while True:
            answer = self.terminal.ask(self.prompt(state), moves)
            if answer in moves or not self.command(answer):
                try:
                    return self.read(state, answer)
                except ValueError as mistake:
                    self.say(str(mistake))

    def say(self, text: str) -> None:
        """Print sentences, broken into lines that fit the terminal."""
        self.terminal.say(wrapped(text))

    def show(self, state: S) -> None:
        """Print the position, before a person's move or at a pause in a replay."""
        if not self._is_secret:
            self.terminal.say(f"\n{render(self._rules.game, state)}\n")
        elif not self._rules.is_terminal(state):
            self._show_view(state, state.player)
        else:
            for seat in self._people:
                if seat != self._people[0]:
                    self.terminal._pause("Press Enter to hide this: ")
                self._show_view(state, seat)

    def offer(self, state: S) -> None:
        """Print the moves that a person can make."""
        game = self._rules.game
        self.say(f"Moves: {listed([move_name(game, state, a) for a in game.actions(state)])}")

    def prompt(self, state: S) -> str:
        """The question that asks for a move."""
        return f"Your move, in seat {state.player}: "

    def read(self, state: S, text: str) -> A:
        """The action that `text` names. A `ValueError` is shown, and the person is asked again."""
        action: A = read_action(self._rules, state, text)
        return action

    def tell(self, step: Step[S, A]) -> None:
        """Print what happened in a step."""
        if not self._is_secret:  # even the number of steps may be a secret
            self.terminal.say(step_text(self._rules.game, step, self._names))

    def pauses(self, step: Step[S, A]) -> bool:
        """Whether a replay waits after this step. By default it does unless a roll comes next."""
        return step.after.player != CHANCE

    def seat_name(self, seat: int) -> str:
        """What `why` calls a seat."""
        return f"seat {seat}"

    def help(self) -> None:
        """Answer the command `help`."""
        self.say(f"Type hint, why, {'' if self._is_secret else 'undo, '}quit or a move.")
        self.offer(self.state)

    def hint(self, state: S, action: A, result: Result[A] | None) -> None:
        """Print the move that the adviser would make."""
        game = self._rules.game
        reasons = "" if result is None else f" ({outlook(game, result)})"
        if result is not None and self._is_secret:  # a search of drawn states has no depth to tell
            reasons = f" (it expects {result.value:.3g})"
        self.say(f"Hint: {move_name(game, state, action)}{reasons}")

    def command(self, text: str) -> bool:
        """Carry out `text` if it is a command, and say whether it was. Extend it to add more."""
        match text.lower().split():
            case [] | ["?"] | ["help"]:
                self.help()
            case ["hint"]:
                with self._surviving("hint"):
                    self._give_hint()
            case ["undo"]:
                self._undo()
            case ["why", *words]:
                with self._surviving("explanation"):
                    self._why(words)
            case _:
                return False
        return True

    def analyse(self, agent: Any, state: S, result: Result[A] | None) -> list[Result[A]]:
        """Value every move for `why`, as nearly as possible as `agent` did to find `result`."""
        results: list[Result[A]] = agent.engine.analyse(state, closer_look(agent, result))
        return results

    def _go_to(self, state: S, steps: Sequence[Step[S, A]]) -> None:
        self.state, self.steps = state, list(steps)
        self._referee.go_on_from(steps)

    def _show_view(self, state: S, seat: int) -> None:
        if len(self._people) > 1 and seat != self._viewer:
            self.terminal._pause(f"Pass the screen to seat {seat}, and press Enter: ", clear=True)
        self._viewer = seat
        with self._surviving("view") if self._rules.is_terminal(state) else nullcontext():
            self.terminal.say(f"\n{self._rules.information_function(state, seat)}\n")

    def _is_persons(self, step: Step[S, A]) -> bool:
        return step.before.player != CHANCE and self._agents[step.before.player] is None

    def _undo(self) -> None:
        if self._is_secret:
            self.say("There is no undo in this game, since you could keep what you have seen.")
            return
        own = [index for index, step in enumerate(self.steps) if self._is_persons(step)]
        if not own:
            self.say("You have no move to undo.")
            return
        step = self.steps[own[-1]]
        rest = "" if step is self.steps[-1] else ", and what followed it"
        name = move_name(self._rules.game, step.before, step.action)
        self.say(f"Took back your move ({name}){rest}.")
        self._go_to(step.before, self.steps[: own[-1]])
        raise _Undo

    def _next_place(self, place: int, last: int) -> int:
        onward = "Enter goes on" if place < last else "Enter leaves"
        while True:
            answer = self.terminal.ask(f"{place} of {last}. {onward}; back, a number, why, quit: ")
            if answer.lower() in ("", "n", "next"):
                return place + 1
            if answer.lower() in ("b", "back", "undo"):
                return max(0, place - 1)
            if answer.isdecimal() and len(answer) < 10 and int(answer) <= last:
                return int(answer)
            if answer.lower() in ("?", "help", "hint") or not self.command(answer):
                self.say(f"Press Enter, or type back, a number from 0 to {last}, why or quit.")

    @contextmanager
    def _surviving(self, advice: str) -> Iterator[None]:
        """A game can be played even if it cannot be searched, so advice that fails ends nothing."""
        try:
            yield
        except Exception as error:
            cause = error if isinstance(error, GameSearchError) else shown(error)
            self.say(f"There is no {advice}: {cause}")

    def _give_hint(self) -> None:
        self._hinted = hint = self._advice.hint(self.state)
        self.hint(self.state, hint.action, hint.result)
        is_proven = hint.result is not None and hint.result.exact
        if isinstance(hint.agent, Strategy):
            self.say("That is the strategy's likeliest move. Type why to see how it mixes them.")
        if not is_proven and (note := no_evaluator(hint.agent, "The search")):
            self.say(note)

    def _why(self, words: list[str]) -> None:
        turn, numbers = self._latest_turn(), [word for word in words if word != "all"]
        if numbers[1:] or not set(numbers) <= {str(index + 1) for index in range(len(turn))}:
            choice = f"why and a number from 1 to {len(turn)}, " if len(turn) > 1 else ""
            self.say(f"Type why, {choice}or why all.")
            return
        if numbers or (turn and self._hinted is None):
            number = int(numbers[0]) if numbers else 1 if self.explains_first else len(turn)
            step, seat = turn[number - 1], turn[number - 1].before.player
            decision = Decision(step.before, step.action, step.result, self._agents[seat])
            before = f"{self.seat_name(seat).capitalize()} chose"
            after = f" (decision {number} of {len(turn)}; try why N)" if len(turn) > 1 else ""
        elif self._rules.is_terminal(self.state) or self.state.player == CHANCE:
            self.say("There is no move to explain.")
            return
        else:
            decision = self._hinted or self._advice.hint(self.state)
            before, after = "The hint is" if self._hinted else "A hint would be", ""
        self.say(f"{before} {move_name(self._rules.game, decision.state, decision.action)}{after}.")
        self.terminal.say(self._advice.explain(decision, everything="all" in words))

    def _latest_turn(self) -> list[Step[S, A]]:
        """The latest run of decisions by agents, or with no agents, by any one seat."""
        if self._is_secret:
            return []
        has_agents, turn = any(each is not None for each in self._agents), list[Step[S, A]]()
        for step in (step for step in reversed(self.steps) if step.before.player != CHANCE):
            if has_agents:
                belongs = not self._is_persons(step)
            else:
                belongs = not turn or step.before.player == turn[-1].before.player
            if belongs:
                turn.append(step)
            elif turn:
                break
        return turn[::-1]
