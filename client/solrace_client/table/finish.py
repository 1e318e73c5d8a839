"""The end of a game: the finished board, and a short flourish over it."""

from solrace.cards import count_down
from solrace.moves import Position
from solrace.rules import Rules
from solrace_client.table import faces
from solrace_client.table.canvas import Canvas, Picture
from solrace_client.table.drawing import paint
from solrace_client.table.layout import Layout, lay_out
from solrace_client.table.marks import Marks
from solrace_client.table.theme import Theme

FRAME_SECONDS = 0.05
"""How often the picture changes."""

_STILL_SECONDS = 0.5
_CASCADE_SECONDS = 1.75
_GRID_SECONDS = 5.0  # Ten hands take a while to read.
_CARDS = 4
_FRAMES_APART = 4
_GRAVITY, _BOUNCE = 0.012, 0.75  # The first is in table heights a frame, each frame.


def finish_seconds(rules: Rules, position: Position) -> float:
    """How long to show a game's last position: 0 unless it is a win or a full grid."""
    if _grid(rules, position):
        return _GRID_SECONDS
    return _STILL_SECONDS + _CASCADE_SECONDS if rules.won(position) else 0


def draw_finish(
    rules: Rules, position: Position, seconds: float, width: int, height: int, theme: Theme
) -> Picture:
    """The table `seconds` after the last move. Nothing ever covers a grid or its hands."""
    frame = int((seconds - _STILL_SECONDS) / FRAME_SECONDS)
    grid, won = _grid(rules, position), rules.won(position)
    marks = _wave(rules, grid, frame) if won else Marks()
    canvas = paint(rules, position.piles, rules.captions(position), width, height, theme, marks)
    if won and not grid and (layout := lay_out(rules, width, height)):
        _cascade(canvas, layout, position, frame, (width, height), theme)
    return canvas.picture()


def _grid(rules: Rules, position: Position) -> list[int]:
    """The places that the player has filled, if the game is to fill them and all are full."""
    places = [n for n in rules.places if rules.piles[n].takes]
    return places if all(position.piles[n] for n in places) else []


def _wave(rules: Rules, grid: list[int], frame: int) -> Marks:
    """Lights one diagonal of the grid after another."""
    across = sorted({rules.piles[n].x for n in grid})
    lit = (n for n in grid if across.index(rules.piles[n].x) + rules.piles[n].y == frame // 2)
    return Marks(targets=frozenset(lit))


def _cascade(
    canvas: Canvas,
    layout: Layout,
    position: Position,
    frame: int,
    size: tuple[int, int],
    theme: Theme,
) -> None:
    """Cards leave the fullest piles in turn, and bounce along the table with a trail behind."""
    width, height = size
    piles = [cards[count_down(cards) :] for cards in position.piles]
    fullest = max(map(len, piles))
    sources = [n for n, cards in enumerate(piles) if 2 * len(cards) > fullest][:_CARDS]
    floor = height - layout.card.height
    trails = []
    for turn in range(_CARDS):
        n = sources[turn % len(sources)]
        card = piles[n][-1 - turn // len(sources) % len(piles[n])]
        x, y, fall = float(layout.piles[n].x), float(layout.piles[n].y), 0.0
        drift = width * (0.018 + 0.006 * turn) * (1 if turn % 2 else -1)
        for at in range(turn * _FRAMES_APART, frame):
            if not 0 <= x + drift <= width - layout.card.width:
                drift = -drift
            fall += _GRAVITY * height
            x, y = x + drift, max(0, min(y + fall, floor))
            if y == floor:
                fall *= -_BOUNCE
            trails.append((at, round(x), round(y), card))
    for _, left, top, card in sorted(trails):
        canvas.paste(left, top, faces.face(theme, layout.card, card, "plain"))
