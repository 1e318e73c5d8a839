"""Turn a terminal screen into a PNG, to look at it or to put it in the docs.

tmux capture-pane -e -p -N | python -m tests.screenshot out.png [--light]
"""

import argparse
import sys
from functools import cache

import pyte
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, FONT_SIZE = 10, 20, 17
DARK, LIGHT = ("#d8d8d8", "#16181c"), ("#202020", "#ffffff")
ANSI = {
    "black": "#000000",
    "red": "#cd3131",
    "green": "#0dbc79",
    "brown": "#c9a400",
    "blue": "#2472c8",
    "magenta": "#bc3fbc",
    "cyan": "#11a8cd",
    "white": "#e5e5e5",
    "brightblack": "#767676",
}
# Terminals draw block elements to fill the cell exactly. Left, top, right, bottom, in eighths:
BLOCKS = {
    "▀": (0, 0, 8, 4),
    **{block: (0, 7 - n, 8, 8) for n, block in enumerate("▁▂▃▄▅▆▇█")},
    **{block: (0, 0, n + 1, 8) for n, block in enumerate("▏▎▍▌▋▊▉")},
}


@cache
def font(bold):
    return ImageFont.truetype(
        "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", FONT_SIZE
    )


def colour(name, default):
    if name == "default":
        return default
    return ANSI.get(name) or ANSI.get(name.removeprefix("bright")) or f"#{name}"


def picture(screen, light=False):
    """An image of a pyte screen."""
    ink, paper = LIGHT if light else DARK
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT), paper)
    pen = ImageDraw.Draw(image)
    glyphs = []
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell, left, top = screen.buffer[y][x], x * WIDTH, y * HEIGHT
            fg, bg = colour(cell.fg, ink), colour(cell.bg, paper)
            if cell.reverse:
                fg, bg = bg, fg
            pen.rectangle((left, top, left + WIDTH - 1, top + HEIGHT - 1), bg)
            glyphs.append((cell, left, top, fg))
    for cell, left, top, fg in glyphs:
        if cell.data in BLOCKS:
            x0, y0, x1, y1 = (eighths / 8 for eighths in BLOCKS[cell.data])
            corner = (left + x1 * WIDTH - 1, top + y1 * HEIGHT - 1)
            pen.rectangle(((left + x0 * WIDTH, top + y0 * HEIGHT), corner), fg)
        elif cell.data.strip():
            pen.text((left, top), cell.data, fg, font(cell.bold))
        if cell.underscore:
            pen.line((left, top + HEIGHT - 2, left + WIDTH - 1, top + HEIGHT - 2), fg)
    return image


def screen_of(capture):
    """A pyte screen just large enough for lines of text with colour escapes."""
    lines = capture.removesuffix("\n").split("\n")
    screen = pyte.Screen(1000, len(lines))
    pyte.Stream(screen).feed("\r\n".join(lines))
    screen.resize(columns=max(max(row, default=0) for row in screen.buffer.values()) + 1)
    return screen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("png")
    parser.add_argument("--light", action="store_true", help="as on a light terminal")
    arguments = parser.parse_args()
    picture(screen_of(sys.stdin.read()), arguments.light).save(arguments.png)
