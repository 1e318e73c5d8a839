"""Rows of styled text, measured in terminal cells and put together into screens."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from wcwidth import wcswidth

from solrace.text import printable

Fragment = tuple[str, str]
"""A prompt_toolkit style, and text that is never read as markup."""
Row = list[Fragment]

BAR, DIM, KEY, GOOD, BAD, CHOSEN, TITLE, OWN = (
    f"class:{name}" for name in ("bar", "dim", "key", "good", "bad", "chosen", "title", "own")
)
BOLD = "bold"


def hue(number: int) -> str:
    """The colour of a board or a team."""
    return f"class:hue{number % 8}"


@lru_cache(maxsize=4096)
def cells(text: str) -> int:
    return len(text) if text.isascii() else wcswidth(printable(text))


def measure(row: Row) -> int:
    return sum(cells(text) for _, text in row)


def clip(text: str, width: int) -> str:
    if cells(text) <= width:
        return text
    text = text[: 4 * max(0, width)]  # A cell seldom holds more, and this bounds the loop.
    while text and cells(text) >= width:
        text = text[:-1]
    return f"{text}…" if width > 0 else text


def fit(row: Row, width: int, style: str = "") -> Row:
    """Cut or padded to exactly `width`, and laid over `style`."""
    fitted = []
    for own, text in row:
        if cells(text) > width:
            text = clip(text, width)
        width -= cells(text)
        fitted.append((f"{style} {own}" if style else own, text))
    return [*fitted, (style, " " * width)] if width else fitted


def spread(left: Row, right: Row, width: int, style: str = "") -> Row:
    """One row with something at each end; the left gives way."""
    return fit(fit(left, max(0, width - measure(right))) + right, width, style)


def centre(row: Row, width: int, style: str = "") -> Row:
    return fit([("", " " * ((width - measure(row)) // 2)), *row], width, style)


def indent(rows: Iterable[Row], by: int) -> list[Row]:
    return [[("", " " * by), *row] for row in rows]


def block(rows: Sequence[Row], width: int, height: int, style: str = "") -> list[Row]:
    """Cut or padded to a rectangle."""
    return [fit(rows[y] if y < len(rows) else [], width, style) for y in range(height)]


def middle(rows: Sequence[Row], width: int, height: int, style: str = "") -> list[Row]:
    """Each row centred, in the middle of a rectangle."""
    above: list[Row] = [[]] * ((height - len(rows)) // 2)
    return block([*above, *(centre(row, width) for row in rows)], width, height, style)


def beside(*blocks: Sequence[Row]) -> list[Row]:
    return [
        [fragment for part in parts for fragment in part] for parts in zip(*blocks, strict=True)
    ]


def wrap(text: str, width: int, style: str = "") -> list[Row]:
    rows = [""]
    for word in text.split():
        if rows[-1] and cells(f"{rows[-1]} {word}") <= width:
            rows[-1] += f" {word}"
            continue
        if rows[-1]:
            rows.append("")
        for character in word:
            if cells(rows[-1] + character) > width:
                rows.append("")
            rows[-1] += character
    return [[(style, row)] for row in rows]


def grid(heads: Sequence[str], entries: Iterable[Sequence[str | Row]]) -> list[Row]:
    """A table under a row of heads. A head that starts with ">" aligns its column right.

    A column with nothing in it is left out.
    """
    table: list[list[Row]] = [
        [[(DIM, head.removeprefix(">"))] for head in heads],
        *([[("", cell)] if isinstance(cell, str) else cell for cell in each] for each in entries),
    ]
    rows: list[Row] = [[] for _ in table]
    for head, column in zip(heads, zip(*table, strict=True), strict=True):
        sizes = [measure(cell) for cell in column]
        if not any(sizes[1:]):
            continue
        width = max(sizes)
        for row, cell, size in zip(rows, column, sizes, strict=True):
            gap = ("", " " * (width - size))
            row += [("", " "), *([gap, *cell] if head[:1] == ">" else [*cell, gap]), ("", " ")]
    return rows


def window(count: int, height: int, at: int) -> slice:
    """Which of `count` rows to show, so that row `at` is among them."""
    first = max(0, min(at - height // 2, count - height))
    return slice(first, first + height)


def button(key: str, row: Row) -> Row:
    """A click on this row presses `key`. prompt_toolkit skips a style's words in brackets."""
    return [(f"{style} [{key}]", text) for style, text in row]


def button_at(row: Row, x: int) -> str:
    for style, text in row:
        x -= cells(text)
        if x < 0:
            return style.partition("[")[2].partition("]")[0]
    return ""


_KEY_LABELS = {"enter": "Enter", "escape": "Esc", "space": "Space", "tab": "Tab"}


def hints(keys: Iterable[tuple[str, str]], width: int) -> list[Row]:
    """Keys and what they do, on as many rows as they need."""
    rows: list[Row] = [[]]
    for key, meaning in keys:
        hint = [(KEY, f" {_KEY_LABELS.get(key, key)}"), (DIM, f" {meaning} ")]
        if len(key) == 1 or key in _KEY_LABELS:  # The others name several keys.
            hint = button(key, hint)
        if rows[-1] and measure(rows[-1] + hint) > width:
            rows.append([])
        rows[-1] += hint
    return rows
