"""The rules of every game, shared by the server, the clients and the solver."""

from solrace.errors import BadInput, IllegalMove
from solrace.game import Game

__all__ = ["BadInput", "Game", "IllegalMove"]
