"""What MCTS found."""

from attrs import frozen

from gamesearch.result import A_co, Result


@frozen
class MCTSResult(Result[A_co]):
    """A `Result` from `MCTS`. Its `depth` is the length of `line`, once every move is tried.

    Attributes:
        simulations: Those that this call finished.
        visits: Those that went through `action`, in this call and in earlier ones.
    """

    simulations: int
    visits: int
