"""Painting a position."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from textwrap import wrap

from solrace.cards import DOWN
from solrace.keys import HOME, has_draw_button, in_lane, pile_for, sends_home
from solrace.rules import Rules
from solrace_client.table import faces
from solrace_client.table.canvas import Box, Canvas, Picture, Sprite
from solrace_client.table.faces import Size
from solrace_client.table.folding import Strip, fold
from solrace_client.table.layout import Layout, lay_out, smallest_size
from solrace_client.table.marks import DRAW_BUTTON, Marks, Spot
from solrace_client.table.theme import Theme, Tone

_DEFAULT_THEME, _NO_MARKS = Theme(), Marks()
_SIGNS = {"selected": "»", "target": "+", "best": "*"}


def draw(
    rules: Rules,
    piles: tuple[bytes, ...],
    captions: Sequence[str],
    width: int,
    height: int,
    theme: Theme = _DEFAULT_THEME,
    marks: Marks = _NO_MARKS,
    keycaps: Mapping[str, str] | None = None,
) -> Picture:
    """A table of exactly `width` × `height` cells. Drawing the same one again costs nothing.

    Below `smallest_size` it says how much room it needs. `keycaps` is for a player who has
    remapped keys: from a game's key to the one character to print in its place.
    """
    caps = tuple(keycaps.items()) if keycaps else ()
    return _draw(rules, piles, tuple(captions), max(0, width), max(0, height), theme, marks, caps)


@lru_cache(maxsize=32)
def _draw(
    rules: Rules,
    piles: tuple[bytes, ...],
    captions: tuple[str, ...],
    width: int,
    height: int,
    theme: Theme,
    marks: Marks,
    keycaps: tuple[tuple[str, str], ...],
) -> Picture:
    return paint(rules, piles, captions, width, height, theme, marks, keycaps).picture()


def paint(
    rules: Rules,
    piles: tuple[bytes, ...],
    captions: Sequence[str],
    width: int,
    height: int,
    theme: Theme,
    marks: Marks = _NO_MARKS,
    keycaps: Iterable[tuple[str, str]] = (),
) -> Canvas:
    """The table on a canvas that can be painted over."""
    canvas = Canvas(width, height, theme)
    layout = lay_out(rules, width, height)
    if layout is None:
        needs = "{} needs {}×{}".format(rules.title, *smallest_size(rules))
        _write_wrapped(canvas, Box(0, 0, max(1, width), height), theme.felt, needs)
        return canvas
    for box, caption in zip(layout.captions, captions, strict=False):
        _write_wrapped(canvas, box, theme.felt, caption)
    _Painter(canvas, rules, piles, layout, theme, marks, dict(keycaps)).paint(width)
    return canvas


def _write_wrapped(canvas: Canvas, box: Box, style: str, text: str) -> None:
    for row, line in enumerate(wrap(text, box.width)[: box.height]):
        canvas.write(box.x, box.y + row, style, line)


class _Painter:
    def __init__(
        self,
        canvas: Canvas,
        rules: Rules,
        piles: tuple[bytes, ...],
        layout: Layout,
        theme: Theme,
        marks: Marks,
        keycaps: dict[str, str],
    ) -> None:
        self.canvas, self.rules, self.piles = canvas, rules, piles
        self.boxes, self.card = layout.piles, layout.card
        self.theme, self.marks, self.keycaps = theme, marks, keycaps
        self.folded: list[int] = []
        """The selected pile's face-up cards that its fan has no room for."""

    def paint(self, width: int) -> None:
        everything = range(len(self.piles))
        for n in everything:
            x, y, room, height = self.boxes[n]
            if not in_lane(self.rules, n):
                self.canvas.claim(Box(x - 1, y - 1, room + 2, height + 1), Spot(n))
        tops = [self._pile(n) for n in everything]
        for n, top in enumerate(tops):
            self._label(n)
            self._signs(n, top)
        if self.marks.selection:
            self._open_folds(self.marks.selection.pile, width)

    # Cards. Each of these returns where the pile's top card is.

    def _pile(self, n: int) -> Box:
        pile, cards, base = self.rules.piles[n], self.piles[n], self._base(n)
        if not cards:
            self._empty(n, base)
        elif pile.fan == "down":
            return self._fan_down(n)
        elif pile.fan != "none":
            return self._fan_sideways(n, leftward=pile.fan == "left")
        elif cards[-1] & DOWN:
            key, count = (self._key(n), 0) if pile.role == "place" else ("", len(cards))
            sprite = faces.back(self.theme, self.card, key, count)
            self.canvas.paste(base.x, base.y, sprite, Spot(n))
        else:
            self._card(n, len(cards) - 1, base.x, base.y, self.card)
        return base

    def _base(self, n: int) -> Box:
        """Where a pile's bottom card lies."""
        x, y, room, _ = self.boxes[n]
        return Box(
            x + room - self.card.width if self.rules.piles[n].fan == "left" else x, y, *self.card
        )

    def _empty(self, n: int, base: Box) -> None:
        pile = self.rules.piles[n]
        if pile.role == "place" and not pile.takes:
            return
        text = ""
        if pile.role == "place":
            text = self._key(n)
        elif pile.up_from_ace:
            text = "A"
        elif pile.role == "stock" and self.marks.redeal:
            text = "↻"
        sprite = faces.slot(self.theme, self.card, self._mark(n), text, pile.role == "place")
        self.canvas.paste(base.x, base.y, sprite, Spot(n))

    def _fan_down(self, n: int) -> Box:
        cards, (x, y, _, room), card = self.piles[n], self.boxes[n], self.card
        # A long column first folds its backs, then cuts its top card short, and last folds faces.
        crowded = len(cards) + 2 > room
        *covered, _ = self._fold(n, cards, room, fold_backs=crowded or not card.bordered)
        showing = sum(not cards[strip.cards.start] & DOWN for strip in covered)
        airy = card.height > 5 and len(covered) + showing + card.height <= room
        bottom = y + room
        for strip in covered:
            rows = 2 if airy and not cards[strip.cards.start] & DOWN else 1
            self.canvas.paste(x, y, self._strip(n, strip, card)[:rows], self._spot(n, strip))
            y += rows
        size = Size(card.width, min(card.full_height, bottom - y))
        self._card(n, len(cards) - 1, x, y, size)
        return Box(x, y, *size)

    def _fan_sideways(self, n: int, leftward: bool) -> Box:
        cards, card, shows = self.piles[n], self.card, self.rules.piles[n].shows
        room, first = self.boxes[n].width - card.width, max(0, len(cards) - shows) if shows else 0
        step = 3 if 3 * (len(cards) - first - 1) <= room else 2
        if shows:
            covered = [Strip("card", range(m, m + 1)) for m in range(first, len(cards) - 1)]
        else:
            covered = self._fold(n, cards, room // step + 1, fold_backs=not card.bordered)[:-1]
        (x, y, *_), size = self._base(n), Size(step, card.height)
        for strip in covered:
            at = strip.cards.start
            if strip.kind == "card" and not cards[at] & DOWN:
                sprite = faces.edge(self.theme, size, cards[at], self._tone(n, at), leftward)
            else:
                sprite = self._strip(n, strip, size)
            left = x + card.width - step if leftward else x
            self.canvas.paste(left, y, sprite, self._spot(n, strip))
            x += -step if leftward else step
        self._card(n, len(cards) - 1, x, y, card)
        return Box(x, y, *card)

    def _fold(self, n: int, cards: bytes, room: int, fold_backs: bool) -> list[Strip]:
        strips = fold(cards, room, fold_backs)
        if self.marks.selection and self.marks.selection.pile == n:
            self.folded = [m for s in strips if s.kind in ("run", "more") for m in s.cards]
        return strips

    def _strip(self, n: int, strip: Strip, size: Size) -> Sprite:
        count = len(strip.cards)
        if strip.kind == "card":
            return self._sprite(n, strip.cards.start, size, covered=True)
        if strip.kind == "backs":
            return faces.back(self.theme, size, count=count, row=0)
        more = f"+{count}" if len(f"+{count}") <= size.width else "+"
        tone = self._tone(n, strip.cards.start)
        return faces.gap(self.theme, size, tone, "┆" if strip.kind == "run" else more)

    def _spot(self, n: int, strip: Strip) -> Spot:
        return Spot(n, len(self.piles[n]) - strip.cards.start if strip.kind == "card" else 0)

    def _card(self, n: int, at: int, x: int, y: int, size: Size) -> None:
        self.canvas.paste(x, y, self._sprite(n, at, size), Spot(n, len(self.piles[n]) - at))

    def _sprite(self, n: int, at: int, size: Size, covered: bool = False) -> Sprite:
        card = self.piles[n][at]
        if card & DOWN:
            return faces.back(self.theme, size)
        return faces.face(self.theme, size, card, self._tone(n, at), covered)

    def _open_folds(self, n: int, width: int) -> None:
        """Lay the selected pile's folded cards along the top edge, where they can be clicked."""
        across = width // 3
        left = max(0, min(self.boxes[n].x, width - 3 * len(self.folded)))
        for count, at in enumerate(self.folded):
            row, column = divmod(count, across)
            self._card(n, at, left + 3 * column, row, Size(3, 1))

    # Marks and keys.

    def _mark(self, n: int) -> Tone:
        marks = self.marks
        if marks.selection and marks.selection.pile == n:
            return "selected"
        return "best" if n == marks.best else "target" if n in marks.targets else "plain"

    def _tone(self, n: int, at: int) -> Tone:
        cards, grip, selection = self.piles[n], self.rules.piles[n].gives, self.marks.selection
        depth = len(cards) - at
        if depth <= (selection.size if selection and selection.pile == n else 1):
            return "buried" if self.rules.is_covered(self.piles, n) else self._mark(n)
        return "plain" if grip and depth <= grip.reach(cards) else "buried"

    def _key(self, n: int) -> str:
        """The pile's own key, if keys are shown and it means this pile now."""
        rules, key = self.rules, self.rules.piles[n].key
        if not (self.marks.keys and key) or pile_for(rules, self.piles, key) != n:
            return ""
        return "" if rules.is_covered(self.piles, n) else self._cap(key)

    def _cap(self, key: str) -> str:
        return "".join(self.keycaps.get(press, press) for press in key)

    def _label(self, n: int) -> None:
        rules, pile, cards = self.rules, self.rules.piles[n], self.piles[n]
        (x, y, width, height), text = self._base(n), self._key(n)
        shown = bool(cards) and not cards[-1] & DOWN
        if pile.role == "place" and (pile.takes or not shown):
            return
        if pile.role == "stock" and pile.gives:
            self._stock_count(n)
        if self.marks.keys and pile.role == "foundation" and sends_home(rules):
            text = self._cap(HOME) + (f"/{text}" if text and cards else "")
        elif self.marks.keys and pile.role == "stock" and not pile.gives:
            text = "space" if width > 4 else "spc"
        if text:
            text, row = f"{text:^3}", y + height if in_lane(rules, n) else y - 1
            style = self.theme.key(self._mark(n))
            self.canvas.write(x + (width - len(text)) // 2, row, style, text, Spot(n))

    def _stock_count(self, n: int) -> None:
        """Under a stock that lies face up, and so has no back to print it on."""
        x, y, width, height = self._base(n)
        self.canvas.write(x, y + height, self.theme.felt, f"{len(self.piles[n]):^{width}}")
        if self.marks.keys and has_draw_button(self.rules):
            self.canvas.write(x, y + height + 1, self.theme.key("plain"), "[space]", DRAW_BUTTON)

    def _signs(self, n: int, top: Box) -> None:
        style, y = self.theme.key("plain"), top.y + (top.height - 1) // 2
        if n == self.marks.cursor:
            self.canvas.write(top.x - 1, y, style, "›")
            self.canvas.write(top.x + top.width, y, style, "‹")
            return
        mark = self._mark(n)
        # With 16 colours the best target looks like the others, so it always has its sign.
        if mark == "best" or (mark in _SIGNS and not self.theme.colour):
            if self.card.bordered:  # On the border, since the next card may be one cell away.
                self.canvas.write(top.x + top.width - 1, y, self.theme.key(mark), _SIGNS[mark])
            else:
                self.canvas.write(top.x + top.width, y, style, _SIGNS[mark])
