"""A board without a server, and a player who uses it as a person would."""

import random

from solrace import Game
from solrace.cards import concealed, label
from solrace_client.table import Controls, Spot, Theme, draw

SMALL = (62, 22)


class Player:
    """Also the board that its own controls play on."""

    def __init__(self, game, size=SMALL, **options):
        self.game = Game.from_position(game.replace(";", "\n")) if isinstance(game, str) else game
        self.rules, self.size = self.game.rules, size
        self.waiting, self.now = False, 0.0
        self.slow_moves = set()
        """The moves, as text, after which a card is on its way from the server."""
        self.played = []
        self.controls = Controls(self, clock=lambda: self.now, **options)

    @property
    def position(self):
        return self.game.now._replace(piles=tuple(map(concealed, self.game.now.piles)))

    def play(self, move):
        assert not self.waiting
        self.game.play(move)
        self.played.append(str(move))
        self.waiting = str(move) in self.slow_moves

    def card_arrives(self):
        self.waiting = False
        self.controls.resume()

    def press(self, *keys):
        for key in keys:
            self.controls.key(key)
        return self.played

    def look(self, **theme):
        piles, captions = self.position.piles, self.rules.captions(self.position)
        return draw(self.rules, piles, captions, *self.size, Theme(**theme), self.controls.marks)

    def screen(self, **theme):
        return text_of(self.look(**theme))

    def find(self, what):
        """The cell where some text is printed, or a cell of a spot; None if there is none."""
        if isinstance(what, str):
            found = ((row.find(what), y) for y, row in enumerate(self.screen()) if what in row)
            return next(found, None)
        picture = self.look()
        for box, spot in reversed(picture.areas):
            if spot == what or Spot(spot.pile) == what:
                cell = box.x + box.width // 2, box.y
                if picture.spot_at(*cell) == spot:
                    return cell
        return None

    def mouse(self, action, what):
        self.controls.mouse(action, self.look().spot_at(*self.find(what)))

    def click(self, *places):
        for what in places:
            cell = self.find(what)
            for action in ("down", "up"):
                self.controls.mouse(action, self.look().spot_at(*cell))
        return self.played

    def pile(self, name):
        return Spot(self.rules.index[name])

    def shows(self, pile, size=1):
        """Whether a card's name is printed where a click would find that card."""
        cell = self.find(Spot(pile, size))
        if cell is None:
            return False
        reach = 2 if self.size == SMALL else 7
        near = self.screen()[cell[1]][max(0, cell[0] - reach) : cell[0] + reach + 1]
        return label(self.game.now.piles[pile][-size]) in near


def text_of(picture):
    return ["".join(text for _, text in line) for line in picture.lines]


def playout(preset, every, length=120):
    """Some of the positions of a seeded game of random moves."""
    game, chance = Game.deal(preset, seed="table"), random.Random(preset)
    for count in range(length):
        moves = game.legal_moves()
        if not moves:
            return
        if count % every == 0:
            yield game
        game.play(chance.choice(moves))
