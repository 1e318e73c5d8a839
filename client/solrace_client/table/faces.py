"""What one card looks like: its face, its back, or the empty place where it would lie."""

from functools import lru_cache
from typing import NamedTuple

from solrace.cards import JACK, PIPS, RANKS, UNKNOWN, label, rank, rank_label, suit
from solrace_client.table.canvas import Cell, Sprite, cells
from solrace_client.table.theme import Theme, Tone


class Size(NamedTuple):
    width: int
    height: int

    @property
    def bordered(self) -> bool:
        return self.width > 3

    @property
    def full_height(self) -> int:
        """What the top card of a short column grows to, if the table as a whole has squat cards."""
        return max(self.height, min(self.width - 1, 5)) if self.bordered else self.height


# For the ace to the ten, five rows of pips: none, one in the middle, or one at each side.
_PIP_ROWS = "00100 10001 10101 20002 20102 20202 21202 21212 22122 22222"

_cached = lru_cache(maxsize=4096)


@_cached
def face(theme: Theme, size: Size, card: int, tone: Tone, covered: bool = False) -> Sprite:
    """The name is in the top row, so that one row is enough to read a covered card."""
    ink, border = theme.ink(card, tone), theme.border(tone)
    name = label(card) if rank(card) else "…"
    if not size.bordered:
        return _small(theme, size, cells(theme, ink + " bold", f"{name:>3}"), tone)
    if size.height < 3:
        whole_card = face(theme, Size(size.width, 3), card, tone)
        return [whole_card[0], whole_card[-1]][: size.height]
    body_ink = ink if theme.colour else ""
    inside = Size(size.width - 2, size.height - 2)
    whole = tone != "buried" and not covered  # Scraps of a picture would only be clutter.
    body = [cells(theme, body_ink, row) for row in _body(inside, card, whole)]
    rows = _framed(theme, border, body)
    index = cells(theme, ink + " bold", name)
    rows[0][1 : 1 + len(name)] = index
    if whole and size.height > 3:
        rows[-1][-1 - len(name) : -1] = index
    return rows


@_cached
def edge(theme: Theme, size: Size, card: int, tone: Tone, leftward: bool) -> Sprite:
    """What shows of a card in a sideways fan; `size.width` is 2 or 3."""
    ink, pip = theme.ink(card, tone) + " bold", PIPS[suit(card)] if rank(card) else "?"
    if size.height < 3:
        name = f"{label(card):>3}" if size.width == 3 else RANKS[rank(card)] + pip
        return _small(theme, size, cells(theme, ink, name), tone)
    name = rank_label(card) if size.width == 3 else RANKS[rank(card)]
    whole = _blank(theme, Size(size.width + 1, size.height), theme.border(tone))
    rows = [row[1:] if leftward else row[:-1] for row in whole]
    for row, text in zip(rows, (name, pip), strict=False):
        start = size.width - 1 - len(text) if leftward else 1
        row[start : start + len(text)] = cells(theme, ink, text)
    return rows


@_cached
def back(theme: Theme, size: Size, key: str = "", count: int = 0, row: int | None = None) -> Sprite:
    """A face-down card with a key or a count on it, in the middle unless a row is given.

    A count is quiet and keeps the pattern beside it, so that nobody takes it for a key.
    """
    if size.bordered:
        rows = _blank(theme, size, theme.back, "░")
    else:
        rows = _small(theme, size, cells(theme, theme.back, "░" * size.width), None)
    if text := key or str(count or ""):
        if size.width > 4 or (key and not size.bordered):
            text = f"{text:^{5 if size.width > 5 and len(text) > 1 else 3}}"
        _centre(rows, cells(theme, theme.on_back if key else theme.count, text), row)
    return rows


@_cached
def gap(theme: Theme, size: Size, tone: Tone, text: str) -> Sprite:
    """Stands in a fan for face-up cards that there is no room to show."""
    style = theme.border(tone)
    if size.bordered:
        rows = _blank(theme, size, style)
    elif size.height < 3:
        rows = _small(theme, size, cells(theme, style, " " * size.width), tone)
    else:
        rows = [cells(theme, style, " " * size.width) for _ in range(size.height)]
    _centre(rows, cells(theme, theme.ink(UNKNOWN, tone), text), 0)
    return rows


@_cached
def slot(theme: Theme, size: Size, tone: Tone, text: str = "", is_key: bool = False) -> Sprite:
    """An empty pile."""
    style = theme.outline(tone)
    rows = _blank(theme, size, style) if size.bordered else [cells(theme, style, "[ ]")]
    if text:
        _centre(rows, cells(theme, theme.key(tone) if is_key else style, text))
    return rows


def _small(theme: Theme, size: Size, top: list[Cell], tone: Tone | None) -> list[list[Cell]]:
    if size.height == 1:
        return [top]
    return [top, cells(theme, theme.foot(tone), ("▂" if theme.colour else " ") * size.width)]


def _blank(theme: Theme, size: Size, style: str, fill: str = " ") -> list[list[Cell]]:
    return _framed(theme, style, [cells(theme, style, fill * (size.width - 2))] * (size.height - 2))


def _framed(theme: Theme, style: str, body: list[list[Cell]]) -> list[list[Cell]]:
    side, line = cells(theme, style, "│"), "─" * len(body[0])
    return [
        cells(theme, style, f"╭{line}╮"),
        *(side + row + side for row in body),
        cells(theme, style, f"╰{line}╯"),
    ]


def _centre(rows: list[list[Cell]], text: list[Cell], row: int | None = None) -> None:
    line = rows[(len(rows) - 1) // 2 if row is None else row]
    text = text[: len(line)]
    start = (len(line) - len(text)) // 2
    line[start : start + len(text)] = text


def _body(inside: Size, card: int, whole: bool) -> list[str]:
    pip = PIPS[suit(card)]
    if not rank(card):
        rows = []
    elif inside.height < 5 or not whole:
        rows = [pip]
    elif rank(card) >= JACK:
        rows = ["╭───╮", f"│{pip}  │", f"│ {rank_label(card)} │", f"│  {pip}│", "╰───╯"]
    else:
        kinds = ("", pip, pip + " " * (3 if inside.width < 11 else 5) + pip)
        rows = [kinds[int(count)] for count in _PIP_ROWS.split()[rank(card) - 1]]
    above = (inside.height - len(rows)) // 2
    rows = [""] * above + rows + [""] * (inside.height - len(rows) - above)
    return [row.center(inside.width) for row in rows]
