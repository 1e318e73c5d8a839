"""From a game's geometry to cells: how large the cards are and where each pile lies.

A layout depends on the game and the window alone, so nothing jumps about during play.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from solrace.cards import PACK
from solrace.keys import in_lane
from solrace.piles import Fan
from solrace.rules import Rules
from solrace_client.table.canvas import Box
from solrace_client.table.faces import Size

_LARGE = (Size(13, 9), Size(11, 7), Size(9, 7))
_MEDIUM = (Size(7, 5), Size(7, 4), Size(7, 3), Size(6, 4), Size(6, 3), Size(5, 4), Size(5, 3))
_NARROW = Size(4, 3)
_TILE, _CHIP = Size(3, 2), Size(3, 1)
_CAPTION = Size(8, 3)


class Layout(NamedTuple):
    card: Size
    piles: list[Box]
    """All the room that each pile may fan into. Its key goes in the row above."""
    captions: list[Box]


class _Item(NamedTuple):
    """A pile or a caption, with the least room that it needs."""

    x: float
    row: int
    size: Size
    fan: Fan


@cache
def smallest_size(rules: Rules) -> tuple[int, int]:
    """The least width and height in which a game can be drawn."""
    return _extent(_place(_items(rules, _CHIP, 0), _CHIP, 1))


@lru_cache(maxsize=64)
def lay_out(rules: Rules, width: int, height: int) -> Layout | None:
    """The layout with the largest cards that fit, if any do."""
    least = smallest_size(rules)
    if width < least[0] or height < least[1]:
        return None
    for card, gap, air in _choices(rules):
        items = _items(rules, card, air)
        boxes = _place(items, card, gap)
        used = _extent(boxes)
        margin = max(gap - 1, 1 if card in _MEDIUM else 0)
        if used.width + 2 * margin <= width and used.height <= height:
            left, top = (width - used.width) // 2, (height - used.height) // 2
            if any(pile.fan == "down" and pile.takes for pile in rules.piles):
                top = min(top // 2, 1)
            boxes = [box._replace(x=box.x + left, y=box.y + top) for box in boxes]
            if rules.cells:
                _part_cells_from_foundations(rules, boxes, left, width - used.width - left)
            count = len(rules.piles)
            fans = [*(pile.fan for pile in rules.piles), *["right"] * len(rules.caption_spots)]
            grown = [_grown(*each, boxes, width, height) for each in zip(boxes, fans, strict=True)]
            return Layout(card, grown[:count], grown[count:])
    return None


def _part_cells_from_foundations(rules: Rules, boxes: list[Box], left: int, right: int) -> None:
    """Spreads them into the margins. When all hold cards, nothing else tells the two apart."""
    for piles, margin, way in (rules.cells, left, -1), (rules.foundations, right, 1):
        shift = way * max(0, min(2, margin - 1))
        for n in piles:
            boxes[n] = boxes[n]._replace(x=boxes[n].x + shift)


def has_full_cards(rules: Rules, width: int, height: int) -> bool:
    """Whether there is room for cards with borders."""
    layout = lay_out(rules, width, height)
    return layout is not None and layout.card.bordered


def _choices(rules: Rules) -> Iterator[tuple[Size, int, int]]:
    """A card size, the columns between piles and the spare rows between them, best first."""
    fanned = any(pile.fan != "none" for pile in rules.piles)
    for card in (*_LARGE, *_MEDIUM, _NARROW, _TILE, _CHIP):
        for gap in (3, 2, 1) if fanned else (1,):
            for air in (1, 0):
                yield card, gap, air


def _items(rules: Rules, card: Size, air: int) -> list[_Item]:
    pitch = card.height + 1
    if any(rules.covers):
        pitch += pitch % 2  # Half a step down is then a whole number of rows.
    else:
        pitch += air
    # Keys go in a row above the piles, but an empty place has its key inside.
    top = 0 if all(p.role == "place" and p.takes for p in rules.piles if p.y == 0) else 1
    # A column's last row is worth more than a blank one.
    spare = air if card in (*_MEDIUM, _NARROW) else 0
    items = []
    for n, (pile, dealt) in enumerate(zip(rules.piles, _opening(rules), strict=True)):
        width, height = card
        covered = max(0, (pile.shows or len(dealt)) - 1)
        if pile.fan == "down":
            height = _column_height(rules, card) + spare if pile.takes else height + covered
        elif pile.fan != "none":
            width += (_row_length(card) if pile.takes else covered) * (3 if card.bordered else 2)
        elif in_lane(rules, n):
            height += 1  # Its key goes underneath.
        items.append(_Item(pile.x, top + round(pile.y * pitch), Size(width, height), pile.fan))
    lowest = max(item.row for item in items)
    for x, y in rules.caption_spots:
        row = top + round(y * pitch)
        if row > lowest:
            items.append(_Item(x, row - 1 - air, _CAPTION, "right"))
        else:
            down = max(0, card.height - 2) // 2
            size = Size(_CAPTION.width, min(_CAPTION.height, pitch))
            items.append(_Item(x, row + down, size, "right"))
    return items


@cache
def _opening(rules: Rules) -> tuple[bytes, ...]:
    """Any deal will do to see how long the piles start out."""
    return rules.deal("").piles


def _column_height(rules: Rules, card: Size) -> int:
    """Rows for a column that is built on: enough that folding is the exception."""
    if card == _CHIP:
        return 10
    several_packs = len(rules.pack) > len(PACK)
    if card in (*_MEDIUM, _NARROW):  # Room is short, so a long column's top card gives way.
        dealt = max(len(_opening(rules)[n]) for n in rules.columns)
        return 17 if several_packs or dealt > 7 else 15
    return card.height + (16 if several_packs else 13)


def _row_length(card: Size) -> int:
    """How many covered cards a row that is built on has room for, before they close up."""
    return 6 if card.width in (4, 5) else 8


def _place(items: list[_Item], card: Size, gap: int) -> list[Box]:
    """Keeps the game's proportions, but pushes right whatever a fan or a caption would hit."""
    boxes: dict[int, Box] = {}
    shift = 0
    order = sorted(range(len(items)), key=lambda n: items[n].x)
    for x, group in groupby(order, lambda n: items[n].x):
        members, column = list(group), int(x * (card.width + gap))
        for n in members:
            for m, box in boxes.items():
                if items[m].fan == "right" and _level(box, items[n].row, items[n].size.height):
                    shift = max(shift, box.x + box.width + 1 - column)
        for n in members:
            _, row, size, fan = items[n]
            reach = size.width - card.width if fan == "left" else 0
            boxes[n] = Box(column + shift - reach, row, *size)
    left = min(box.x for box in boxes.values())
    return [boxes[n]._replace(x=boxes[n].x - left) for n in range(len(items))]


def _extent(boxes: list[Box]) -> Size:
    return Size(max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes))


def _level(box: Box, y: int, height: int) -> bool:
    return box.y < y + height and y < box.y + box.height


def _grown(box: Box, fan: str, boxes: list[Box], width: int, height: int) -> Box:
    """A box, stretched the way that it fans as far as its neighbour or the table's edge."""
    x, y, right = box.x, box.y, box.x + box.width
    if fan == "down":
        below = [b.y - 1 for b in boxes if b.y > y and b.x < right and x < b.x + b.width]
        return box._replace(height=max(box.height, min(below, default=height) - y))
    beside = [other for other in boxes if _level(other, y, box.height)]
    if fan == "right":
        right = max(right, min((b.x - 1 for b in beside if b.x > x), default=width))
    elif fan == "left":
        x = min(x, max((b.x + b.width + 1 for b in beside if b.x < x), default=0))
    return Box(x, y, right - x, box.height)
