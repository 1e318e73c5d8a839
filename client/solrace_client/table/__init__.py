"""The card table in a terminal: any game drawn at any size, and keys and mouse turned into moves.

Nothing here knows the network, branches on a game or imports prompt_toolkit. A screen does this:

    controls = Controls(board)
    picture = draw(rules, position.piles, rules.captions(position), width, height,
                   theme, controls.marks)
    picture.lines                                   # what to show
    controls.key("3")                               # on a key
    controls.mouse("down", picture.spot_at(x, y))   # on the mouse
    controls.resume()                               # when the server has sent a card
    controls.drop()                                 # when it has refused a move, or the game ends
    controls.message or key_hint(rules, width)      # the hint row
    draw_finish(rules, position, seconds, ...)      # for finish_seconds, once the game is over
"""

from solrace.key_help import key_hint
from solrace_client.table.autoplay import Board
from solrace_client.table.canvas import Picture
from solrace_client.table.controls import KEY_NAMES, Controls, MouseAction
from solrace_client.table.drawing import draw
from solrace_client.table.finish import FRAME_SECONDS, draw_finish, finish_seconds
from solrace_client.table.help import help_lines
from solrace_client.table.layout import has_full_cards, smallest_size
from solrace_client.table.marks import Marks, Spot
from solrace_client.table.theme import Theme

__all__ = [
    "FRAME_SECONDS",
    "KEY_NAMES",
    "Board",
    "Controls",
    "Marks",
    "MouseAction",
    "Picture",
    "Spot",
    "Theme",
    "draw",
    "draw_finish",
    "finish_seconds",
    "has_full_cards",
    "help_lines",
    "key_hint",
    "smallest_size",
]
