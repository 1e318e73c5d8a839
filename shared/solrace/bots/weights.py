"""What bots value in games of building on columns. Each weight is counted in moves."""

from solrace.rules import Rules
from solrace.solver.evaluation import Weights

_NONE = Weights._make([0] * len(Weights._fields))

GENERAL = _NONE._replace(
    card=4, hidden=21, depth=2, misfit=4, blocks_suit=6, base=6, cell=16, stock=18, waste=18
)
SUIT_RUNS = _NONE._replace(
    card=2, hidden=42, depth=4, misfit=30, off_suit=15, blocks_suit=2, base=35
)
"""For games like Spider, where cards go home only as whole runs."""
DIGGING = _NONE._replace(hidden=21, depth=2)
"""While any card of the stock can be had at will, it is best left there until it turns one up."""

_FITTED = {
    "klondike": _NONE._replace(
        card=4,
        hidden=22,
        depth=8,
        misfit=28,
        off_suit=3,
        blocks=1,
        blocks_suit=3,
        buries=8,
        base=9,
        low_base=20,
        stock=26,
        waste=26,
    ),
    "freecell": _NONE._replace(
        card=1,
        misfit=7,
        blocks=3,
        misfit_blocks=1,
        blocks_suit=4,
        buries=2,
        base=6,
        low_base=6,
        cell=24,
    ),
    "spider": _NONE._replace(
        card=11,
        hidden=86,
        depth=6,
        misfit=17,
        off_suit=38,
        blocks=-2,
        misfit_blocks=2,
        buries=-1,
        base=73,
        low_base=28,
    ),
    "spiderette": _NONE._replace(
        card=-4,
        hidden=68,
        depth=3,
        misfit=17,
        off_suit=38,
        blocks=3,
        buries=1,
        base=46,
        low_base=-26,
    ),
    "beleaguered-castle": _NONE._replace(
        card=7,
        misfit=1.3,
        off_suit=2.8,
        blocks=4.5,
        misfit_blocks=-2.3,
        blocks_suit=4,
        buries=-0.8,
        base=18,
        low_base=10.5,
    ),
    "forty-thieves-1pass": _NONE._replace(
        card=8.6,
        misfit=4.4,
        blocks=2.6,
        misfit_blocks=3.4,
        blocks_suit=6.3,
        buries=4.4,
        base=11,
        low_base=-6.6,
        stock=20,
        waste=20,
    ),
}
"""By preset or else by family, from `python -m tests.bench.fit bot GAME`.

Keep `stock` equal to `waste`, or a bot that plans its draws would see gain or loss in them.
"""


def weights_for(rules: Rules, fitted: bool) -> Weights:
    if fitted and (weights := _FITTED.get(rules.spec) or _FITTED.get(rules.name)):
        return weights
    return GENERAL if any(rules.piles[n].takes for n in rules.foundations) else SUIT_RUNS
