"""Lines of styled text, measured in terminal cells and put together into screens."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from wcwidth import wcswidth

from solrace.text import printable

Fragment = tuple[str, str]
"""A prompt_toolkit style, and text that is never read as markup."""
Line = list[Fragment]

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


def measure(line: Line) -> int:
    return sum(cells(text) for _, text in line)


def clip(text: str, width: int) -> str:
    if cells(text) <= width:
        return text
    text = text[: 4 * max(0, width)]  # A cell seldom holds more, and this bounds the loop.
    while text and cells(text) >= width:
        text = text[:-1]
    return text + "…" * (width > 0)


def fit(line: Line, width: int, style: str = "") -> Line:
    """Cut or padded to exactly `width`, and laid over `style`."""
    fitted = []
    for own, text in line:
        if cells(text) > width:
            text = clip(text, width)
        width -= cells(text)
        fitted.append((f"{style} {own}" if style else own, text))
    return [*fitted, (style, " " * width)] if width else fitted


def spread(left: Line, right: Line, width: int, style: str = "") -> Line:
    """One line with something at each end; the left gives way."""
    return fit(fit(left, max(0, width - measure(right))) + right, width, style)


def centre(line: Line, width: int, style: str = "") -> Line:
    return fit([("", " " * ((width - measure(line)) // 2)), *line], width, style)


def indent(lines: Iterable[Line], by: int) -> list[Line]:
    return [[("", " " * by), *line] for line in lines]


def block(lines: Sequence[Line], width: int, height: int, style: str = "") -> list[Line]:
    """Cut or padded to a rectangle."""
    return [fit(lines[y] if y < len(lines) else [], width, style) for y in range(height)]


def middle(lines: Sequence[Line], width: int, height: int, style: str = "") -> list[Line]:
    """Each line centred, in the middle of a rectangle."""
    above: list[Line] = [[]] * ((height - len(lines)) // 2)
    return block([*above, *(centre(line, width) for line in lines)], width, height, style)


def beside(*blocks: Sequence[Line]) -> list[Line]:
    return [[fragment for line in row for fragment in line] for row in zip(*blocks, strict=True)]


def wrap(text: str, width: int, style: str = "") -> list[Line]:
    rows = [""]
    for word in text.split():
        if rows[-1] and cells(f"{rows[-1]} {word}") <= width:
            rows[-1] += f" {word}"
            continue
        rows += [""] * bool(rows[-1])
        for character in word:
            rows += [""] * (cells(rows[-1] + character) > width)
            rows[-1] += character
    return [[(style, row)] for row in rows]


def grid(heads: Sequence[str], rows: Iterable[Sequence[str | Line]]) -> list[Line]:
    """A table under a line of heads. A head that starts with ">" aligns its column right.

    A column with nothing in it is left out.
    """
    table: list[list[Line]] = [
        [[(DIM, head.removeprefix(">"))] for head in heads],
        *([[("", cell)] if isinstance(cell, str) else cell for cell in row] for row in rows),
    ]
    lines: list[Line] = [[] for _ in table]
    for head, column in zip(heads, zip(*table, strict=True), strict=True):
        sizes = [measure(cell) for cell in column]
        if not any(sizes[1:]):
            continue
        width = max(sizes)
        for line, cell, size in zip(lines, column, sizes, strict=True):
            gap = ("", " " * (width - size))
            line += [("", " "), *([gap, *cell] if head[:1] == ">" else [*cell, gap]), ("", " ")]
    return lines


def window(count: int, room: int, at: int) -> slice:
    """Which of `count` rows to show, so that row `at` is among them."""
    first = max(0, min(at - room // 2, count - room))
    return slice(first, first + room)


def button(key: str, line: Line) -> Line:
    """A click on this line presses `key`. prompt_toolkit skips a style's words in brackets."""
    return [(f"{style} [{key}]", text) for style, text in line]


def button_at(line: Line, x: int) -> str:
    for style, text in line:
        x -= cells(text)
        if x < 0:
            return style.partition("[")[2].partition("]")[0]
    return ""


_KEY_LABELS = {"enter": "Enter", "escape": "Esc", "space": "Space", "tab": "Tab"}


def hints(keys: Iterable[tuple[str, str]], width: int) -> list[Line]:
    """Keys and what they do, on as many rows as they need."""
    rows: list[Line] = [[]]
    for key, meaning in keys:
        hint = [(KEY, f" {_KEY_LABELS.get(key, key)}"), (DIM, f" {meaning} ")]
        if len(key) == 1 or key in _KEY_LABELS:  # The others name several keys.
            hint = button(key, hint)
        if rows[-1] and measure(rows[-1] + hint) > width:
            rows.append([])
        rows[-1] += hint
    return rows
