"""Errors whose text is one plain sentence, fit to show to a player."""


class BadInput(ValueError):
    """Text or settings that cannot be used."""


class IllegalMove(BadInput):
    """A move that the rules refuse. Nothing has changed."""


class UnreadableMove(IllegalMove):
    """Text that is not a move of this game in any position."""


def quoted(text: str, most: int = 40) -> str:
    """Somebody's input, made short and harmless for an error message."""
    return repr(text if len(text) <= most else text[:most] + "…")
