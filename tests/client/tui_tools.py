"""Steps that the tests of the screens share."""

from tests.serving import start
from tests.terminal import CTRL_G, DOWN

MS_1 = "freecell", "--seed", "ms-1", "--any-deal"


async def racing(client, *words, **options):
    """Ann, alone in a race that she hosts."""
    ann = await client("ann", "host", *words, **options)
    code = await ann.code()
    await ann.loses("can be won…")
    ann.press("s")
    await ann.sees("0 moves")
    return ann, code


async def give_up(terminal):
    terminal.press(CTRL_G, "y")
    await terminal.sees("r replay")


async def choose_row(terminal, label):
    """Move a form's cursor to a row."""
    await terminal.sees(label)
    terminal.press("\x1b[H", DOWN * (terminal.find(label)[1] - 2))


async def racing_bob(venue, client):
    """Ann in a terminal, in a race that Bob's session hosts."""
    [bob] = await venue.lobby("bob", seed="ms-1", score="moves")
    ann = await client("ann", "join", bob.lobby.code)
    await ann.sees("2 racers")
    await start(bob)
    await ann.sees("0 moves")
    return ann, bob
