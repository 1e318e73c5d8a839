"""Small random endings, solved by brute force, to check what a client plays by itself.

python -m tests.endings [SECONDS]    runs for that much CPU time in each game
"""

import random
import sys
import time
from collections import Counter, defaultdict, deque
from itertools import pairwise, permutations

from solrace.assist import finishing_line, is_automatic, safe_move
from solrace.cards import DOWN, KING, PACK, count_down, face_down, face_up, top_up
from solrace.endings import is_certain
from solrace.games import PRESETS, rules_for
from solrace.moves import Position
from solrace.view import Board, visible

ASSISTED = [name for name in PRESETS if any(pile.up_from_ace for pile in rules_for(name).piles)]
NEVER_FINISHED = [
    name
    for name in PRESETS
    if "points" in rules_for(name).scores or not rules_for(name).has_choices
]
OTHERS = [name for name in PRESETS if name not in ASSISTED + NEVER_FINISHED]
MOST_POSITIONS = 500


def random_ending(rules, chance):
    """A position with a few cards left, and the piles to keep out of use so that room is short.

    Some hold the full pack. The others hold a few low cards, and so no king to fill a space.
    """
    piles, loose, whole = [b""] * len(rules.piles), [], chance.random() < 0.2
    suits = chance.sample(range(4), 4 if whole else chance.randint(8, 16) // len(rules.foundations))
    for n, foundation in enumerate(rules.foundations):
        if n % 4 in suits:
            suit = PACK[n % 4 * KING :][: KING if whole else chance.randint(2, 5)]
            home = max(0, len(suit) - chance.randint(0 if whole else 1, 2 if whole else 4))
            piles[foundation] = suit[:home]
            loose += suit[home:]
    chance.shuffle(loose)
    columns = rules.columns[: chance.randint(1, 3)]
    talon = [] if rules.stock is None else [rules.stock, rules.waste] * chance.randint(1, 2)
    for card in loose:
        piles[chance.choice([*columns, *talon])] += bytes([card])
    dealt = rules.deal("")
    if visible(dealt).piles[rules.columns[-1]] != dealt.piles[rules.columns[-1]]:
        for n in columns:
            reach = rules.piles[n].gives.reach(piles[n])
            piles[n] = top_up(piles[n], chance.randint(1, max(1, reach)))
    if talon:
        piles[rules.stock] = face_down(piles[rules.stock])
    closed = {*rules.columns[len(columns) :], *rules.cells[1:]}
    return Position(tuple(piles), chance.randint(1, rules.passes or 1)), closed


def random_spider_ending(rules, chance):
    """The last suit, cut into a few runs, some of whose lowest cards are face down."""
    suits = [rules.pack[at : at + KING][::-1] for at in range(0, len(rules.pack), KING)]
    last, piles = suits.pop(), [b""] * len(rules.piles)
    for n, suit in zip(rules.foundations, suits, strict=False):
        piles[n] = suit
    cuts = [0, *sorted(chance.sample(range(1, KING), chance.randint(1, 4))), KING]
    runs = [last[start:end] for start, end in pairwise(cuts)]
    chance.shuffle(runs)
    columns = rules.columns[:3]
    for run in runs:
        piles[chance.choice(columns)] += run
    for n in columns:
        if piles[n]:
            piles[n] = top_up(piles[n], max(1, len(piles[n]) - chance.randint(0, 2)))
    return Position(tuple(piles)), set(rules.columns[3:])


def random_clearing_ending(rules, chance):
    """A full pack, with a few cards left on the table and in the stock."""
    piles = list(rules.deal(str(chance.random())).piles)
    table = [n for n in rules.to_clear() if n not in (rules.stock, rules.waste)]
    out, left = (rules.foundations or [rules.waste])[0], chance.randint(1, 6)
    while sum(len(piles[n]) for n in table) > left:
        n = chance.choice([n for n in table if piles[n] and not rules.is_covered(piles, n)])
        piles[out] += face_up(piles[n][-1:])
        rules.remove(piles, n)
    if rules.stock is not None:
        stock, kept = piles[rules.stock], chance.randint(0, 3)
        piles[out] += face_up(stock[kept:])
        piles[rules.stock] = stock[:kept]
        if rules.piles[rules.stock].gives:
            piles[rules.stock] = top_up(stock[:kept])
    if hasattr(rules, "is_pair"):  # Cards picked at random would hardly ever pair off.
        spots = [(n, at) for n, pile in enumerate(piles) if n != out for at in range(len(pile))]
        pack, cards = chance.sample(list(rules.pack), len(rules.pack)), []
        while len(cards) < len(spots):
            cards.append(pack.pop())
            cards += [card for card in pack if rules.is_pair(card, cards[-1])][:1]
            pack = [card for card in pack if card not in cards]
        piles[out] = bytes(pack + cards[len(spots) :])
        piles = with_cards(piles, spots, chance.sample(cards[: len(spots)], len(spots)))
    return Position(tuple(piles), chance.randint(1, rules.passes)), set()


def with_cards(piles, spots, cards):
    """The piles with these cards at these heights, each the same way up as the one it replaces."""
    piles = [*map(bytearray, piles)]
    for (n, at), card in zip(spots, cards, strict=True):
        piles[n][at] = piles[n][at] & DOWN | card & ~DOWN
    return [*map(bytes, piles)]


def after(rules, position, move):
    moved = rules.apply(position, move)
    return moved if rules.passes else moved._replace(stage=1)


def moves_to_win(rules, start, closed):
    """For each position that can follow, its shortest win or None. Empty if there are too many."""
    parents, waiting = defaultdict(list, {start: []}), [start]
    while waiting:
        position = waiting.pop()
        for move in () if rules.won(position) else rules.moves(position):
            if move.target not in closed:
                child = after(rules, position, move)
                if child not in parents:
                    waiting.append(child)
                parents[child].append(position)
        if len(parents) > MOST_POSITIONS:
            return {}
    distance = {position: 0 if rules.won(position) else None for position in parents}
    solved = deque(position for position in parents if distance[position] == 0)
    while solved:
        position = solved.popleft()
        for parent in parents[position]:
            if distance[parent] is None:
                distance[parent] = distance[position] + 1
                solved.append(parent)
    return distance


def finish(rules, position, by_moves, knows):
    """How many moves the client's finish takes, where `knows` hides cards. It must win."""
    count = 0
    while line := finishing_line(rules, knows(position), by_moves):
        for move in line:
            assert is_automatic(rules, position, knows(position), move)
            position = rules.apply(position, rules.check(position, move))
        count += len(line)
    assert rules.won(position) or not count
    return count


def check_ending(rules, chance):
    """Checks every position that can follow one ending, and counts what it checked."""
    distance, checked = moves_to_win(rules, *random_ending(rules, chance)), Counter()
    for position, shortest in distance.items():
        checked["positions"] += 1
        checked["lost"] += shortest is None
        move = safe_move(rules, visible(position))
        if move and shortest:
            assert distance[after(rules, position, move)] == shortest - 1, (move, position)
            assert is_automatic(rules, position, visible(position), move)
            checked["safe moves"] += 1
        if chance.random() < 0.1:
            knows = chance.choice([visible, lambda position: position])
            assert finish(rules, position, True, knows) in (0, shortest), position
            checked["finishes"] += finish(rules, position, False, knows) > 0
    return checked


def finish_as_a_player(rules, position, by_moves):
    """Like `finish`, for a player who has seen none of the face-down cards and forgets none."""
    board = Board(rules, position)
    while board.status != "won" and (
        line := finishing_line(rules, board.known(board.now), by_moves)
    ):
        for move in line:
            before = board.now
            assert is_automatic(rules, before, board.known(before), move)
            board.play(move)
            board.reveal(before)
    assert board.status == "won" or not board.moves, position
    return board.moves


def cannot_go_wrong(rules, position, path=()):
    """Whether all ways win that draw only when no card can leave the table."""
    if rules.won(position) or position in path:
        return rules.won(position)
    table, moves = set(rules.to_clear()), list(rules.moves(position))
    taking = [move for move in moves if table & {move.source, move.target}]
    moves = taking or [move for move in moves if move.kind == "draw"]
    following = (rules.apply(position, move) for move in moves)
    return bool(moves) and all(cannot_go_wrong(rules, p, (*path, position)) for p in following)


def check_other_ending(rules, chance):
    """Checks one ending in a game with no foundations from the ace, however its cards may lie."""
    spider = rules.name == "spider"
    start, closed = (random_spider_ending if spider else random_clearing_ending)(rules, chance)
    piles = start.piles
    hidden = [(n, at) for n, pile in enumerate(piles) for at in range(count_down(pile))]
    if len(hidden) > 4:
        return Counter()
    orders = permutations(piles[n][at] for n, at in hidden)
    deals = [start._replace(piles=tuple(with_cards(piles, hidden, order))) for order in orders]
    finished = [finish_as_a_player(rules, deal, False) > 0 for deal in deals]
    assert all(finished) or not any(finished), start
    if not spider and is_certain(rules, visible(start), False) is not None:
        assert all(finished) == all(cannot_go_wrong(rules, deal) for deal in deals), start
    checked = Counter(endings=1, finishes=all(finished), unseen=all(finished) and bool(hidden))
    for deal in deals:
        if count := finish_as_a_player(rules, deal, True):
            assert not wins_within(rules, deal, count - 1, closed), deal
            checked["by moves"] += 1
    return checked


def wins_within(rules, start, most, closed):
    positions = {start}
    for _ in range(most):
        moves = ((p, move) for p in positions for move in rules.moves(p))
        positions = {rules.apply(p, move) for p, move in moves if move.target not in closed}
        if any(map(rules.won, positions)):
            return True
    return False


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if sys.argv[1:] else 10
    for name in ASSISTED + OTHERS:
        check = check_ending if name in ASSISTED else check_other_ending
        total, chance, end = Counter(), random.Random(), time.process_time() + seconds
        while time.process_time() < end:
            total += check(rules_for(name), chance)
        print(f"{name:22}", dict(total), flush=True)
