"""Small random endings, solved by brute force, to check what a client plays by itself.

python -m tests.endings [SECONDS]    runs for that much CPU time in each game
"""

import random
import sys
import time
from collections import Counter, defaultdict, deque

from solrace.assist import finishing_line, is_automatic, safe_move
from solrace.cards import KING, PACK, face_down, top_up
from solrace.games import PRESETS, rules_for
from solrace.moves import Position
from solrace.view import visible

ASSISTED = [name for name in PRESETS if any(pile.up_from_ace for pile in rules_for(name).piles)]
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
            assert is_automatic(rules, position, move)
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
            assert is_automatic(rules, position, move)
            checked["safe moves"] += 1
        if chance.random() < 0.1:
            knows = chance.choice([visible, lambda position: position])
            assert finish(rules, position, True, knows) in (0, shortest), position
            checked["finishes"] += finish(rules, position, False, knows) > 0
    return checked


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if sys.argv[1:] else 10
    for name in ASSISTED:
        total, chance, end = Counter(), random.Random(), time.process_time() + seconds
        while time.process_time() < end:
            total += check_ending(rules_for(name), chance)
        print(f"{name:22}", dict(total), flush=True)
