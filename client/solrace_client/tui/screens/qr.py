"""A link as a QR code, for a phone to read from the screen."""

from solrace_client.text.rows import DIM, Row, middle, wrap
from solrace_client.tui.app import App, Screen

QR_KEY = "i"

_MARGINS = 4, 3, 2
"""In modules. The standard asks for four, and readers manage with two."""
_HALVES = {(False, False): " ", (True, False): "▀", (False, True): "▄", (True, True): "█"}


class QrScreen(Screen):
    takes_mouse = False  # So that the link can be selected.

    def __init__(self, app: App, link: str) -> None:
        import segno

        self._app, self._link = app, link
        self._code = segno.make_qr(link, error="l")

    def heading(self) -> tuple[str, Row]:
        return "Scan to race", [("", self._link)]

    def body(self, width: int, height: int) -> list[Row]:
        for margin in _MARGINS:
            rows = self._picture(margin, width, height)
            if rows:
                return middle(rows, width, height)
        side = len(self._code.matrix) + 2 * _MARGINS[-1]
        if self._app.terminal.ascii:
            text = f"In ASCII, this code needs a window of {max(width, 2 * side)}×{side + 2}."
        else:
            text = f"This code needs a window of {max(width, side)}×{(side + 1) // 2 + 2}."
        return middle(
            wrap(f"{text} Make it larger, or use a smaller font.", 64, DIM), width, height
        )

    def _picture(self, margin: int, width: int, height: int) -> list[Row]:
        """Empty if it does not fit. Whole cells are best, since fonts leave gaps round blocks."""
        looks = self._app.looks
        # The ink is light on a dark theme, so that it is right without colour too.
        dark_ink = looks.theme == "light"
        style = "fg:#000000 bg:#ffffff" if dark_ink else "fg:#ffffff bg:#000000"
        style = style if looks.colour else ""
        modules = self._code.matrix_iter(border=margin)
        inked = [[bool(dark) == dark_ink for dark in row] for row in modules]
        side = len(inked)
        if side <= height and 2 * side <= width:
            return [[(f"{style} reverse" if ink else style, "  ") for ink in row] for row in inked]
        if self._app.terminal.ascii or side > min(2 * height, width):
            return []
        inked.append([not dark_ink] * side)  # The side is odd, so the last row needs a lower half.
        return [
            [(style, "".join(_HALVES[pair] for pair in zip(upper, lower, strict=True)))]
            for upper, lower in zip(inked[::2], inked[1::2], strict=True)
        ]

    async def key(self, key: str) -> None:
        self.done = True
