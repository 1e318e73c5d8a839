"""How well a player plays: the settings that every strategy reads."""

from typing import NamedTuple


class Skill(NamedTuple):
    pace: float = 0
    """Seconds for an ordinary move."""
    effort: int = 0
    """The positions that it may look at in a whole game. As they run out it searches less."""
    oversight: float = 0
    """The chance of missing a play, and drawing instead."""
    lookahead: int = 0
    """Positions that a search looks at in vain before it settles for the best so far."""
    persistence: int = 0
    """The same, while it has found nothing and must otherwise deal a row or give up."""
    thorough: bool = False
    """Whether a search that was slow to find any gain persists again, to find a better one."""
    guesses: int = 0
    """Ways the unknown cards might lie that are tried before a choice."""
    forgetting: float = 0
    """The chance, each move, that a card seen in Memory is forgotten."""
    studies: bool = False
    """Whether it learns the order of the stock."""
    solving: int = 0
    """The positions that the solver may look at for it in a game, once it knows every card."""
    fitted: bool = False
    """Whether it judges positions by weights fitted to the game, instead of general ones."""
    noise: float = 0
    """How far its weights are changed at random for each game, as a standard deviation of logs."""


SKILLS = {
    "rookie": Skill(3.6, 20_000, oversight=0.2, lookahead=2, persistence=250, forgetting=0.08),
    "regular": Skill(
        2.2,
        60_000,
        oversight=0.03,
        lookahead=400,
        persistence=5_000,
        thorough=True,
        guesses=3,
        forgetting=0.03,
    ),
    "expert": Skill(
        1.25,
        100_000,
        lookahead=1_500,
        persistence=15_000,
        thorough=True,
        guesses=40,
        forgetting=0.006,
        studies=True,
        solving=120_000,
        fitted=True,
    ),
}
