"""The agent that lets a person play at the terminal."""

from random import Random

from gamesearch import IllegalActionError, Searcher
from gamesearch.cli import Terminal

from .battles import exact_outcomes
from .game import Risk
from .position import ADVANCE, ATTACK, PLACE, STOP, Action, Position
from .wording import COLOURS, name_of

STYLES = {r"\b[Rr]ed\b( \d+)?": "bold red", r"\b[Bb]lue\b( \d+)?": "bold blue"}
_MOST_LISTED = 24

_HELP = """\
Take every territory to win. In a turn you place your new armies on one territory, attack as often
as you may, and stop. After a conquest you choose how many armies move in.
{rule}
Name a territory by its number, or by any part of its name that is clear.
  To place:   3
  To attack:  3 5 (from, then to; the target alone will do if only one territory can attack it)
  To move in: a number, or all
Other words: stop (ends your turn), board, borders, hint, help and quit."""
_RULES = (
    "An attack needs 2 more armies than the target. Both sides lose as many as the target had.",
    "An attack needs 2 armies. Dice are rolled until the target falls or one attacker is left.",
)


class Human:
    """Asks at the terminal, and raises `Quit` if the person leaves."""

    def __init__(self, game: Risk, adviser: Searcher[Position, Action]) -> None:
        self._game, self._adviser = game, adviser

    def choose(self, state: Position, rng: Random, /) -> Action:
        game, terminal = self._game, Terminal()
        legal = game.actions(state)
        if legal == [STOP]:
            terminal.say("You can make no more attacks.")
            return STOP
        if state.phase == PLACE:
            terminal.say(f"\n{game.render(state)}\n", STYLES)
        elif state.phase == ATTACK:
            terminal.say(self._attacks(state, legal[:-1]))
        while True:
            answer = terminal.ask(self._question(state, legal))
            if (reply := self._reply(state, answer.lower())) is not None:
                terminal.say(reply, STYLES)
                continue
            try:
                return game.parse_action(state, answer)
            except IllegalActionError as mistake:
                terminal.say(str(mistake))

    def _question(self, state: Position, legal: list[Action]) -> str:
        colour = COLOURS[state.player].capitalize()
        if state.phase == PLACE:
            return f"{colour}, place {legal[0][1]} armies on: "
        if state.phase == ADVANCE:
            target = name_of(self._game.board, state.target)
            return f"{colour}, how many move into {target} (1 to {len(legal)}, or all)? "
        return f"{colour}, attack (from, to) or stop: "

    def _reply(self, state: Position, word: str) -> str | None:
        game = self._game
        if word in ("", "?", "help"):
            return _HELP.format(rule=_RULES[bool(game.dice)])
        if word == "board":
            return game.render(state)
        if word == "borders":
            return "\n".join(
                f"{self._place(state, territory)}: "
                + ", ".join(f"{each + 1} {name_of(game.board, each)}" for each in neighbours)
                for territory, neighbours in enumerate(game.neighbours)
            )
        if word == "hint":
            return f"Hint: {game.action_name(state, self._adviser.choose(state, Random(0)))}"
        return None

    def _attacks(self, state: Position, attacks: list[Action]) -> str:
        lines = ["You can attack:"]
        for source, target in attacks[:_MOST_LISTED]:
            attackers, defenders = state.strength(source), state.strength(target)
            outlook = odds_text(attackers, defenders) if self._game.dice else f"costs {defenders}"
            lines.append(
                f"  {self._place(state, source)} > {self._place(state, target)}: {outlook}"
            )
        if len(attacks) > _MOST_LISTED:
            lines.append(f"  and in {len(attacks) - _MOST_LISTED:,} more ways")
        return "\n".join(lines)

    def _place(self, state: Position, territory: int) -> str:
        return (
            f"{territory + 1} {name_of(self._game.board, territory)} ({state.strength(territory)})"
        )


def odds_text(attackers: int, defenders: int) -> str:
    outcomes = exact_outcomes(attackers, defenders)
    chance = sum(odds for (_, destroyed), odds in outcomes if destroyed == defenders)
    share = "over 99.9%" if chance > 0.999 else "under 0.1%" if chance < 0.001 else f"{chance:.1%}"
    return f"{share} to conquer"
