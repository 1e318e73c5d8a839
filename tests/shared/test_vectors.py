from solrace import Game
from tests.vectors import vectors


def legal(game):
    return sorted(map(str, game.legal_moves()))


def test_traces():
    for trace in vectors("traces"):
        game = Game.from_position(trace["position"])
        for step in trace["steps"]:
            assert legal(game) == step["legal"], (trace["id"], game.position())
            game.play(step["move"])
        assert game.now == Game.from_position(trace["end"]).now, trace["id"]
        expected = "won" if trace["won"] else "playing" if trace["end_legal"] else "lost"
        assert game.status == expected, trace["id"]
        assert legal(game) == trace.get("end_legal", []), trace["id"]
        assert game.points == trace.get("points", 0), trace["id"]


def test_solutions_and_microsoft_deals():
    for solution in vectors("solutions"):
        game = Game.from_position(solution["position"])
        if solution.get("seed"):
            assert Game.deal(game.rules.spec, solution["seed"]).now == game.now, solution["id"]
        for move in solution.get("moves", []):
            game.play(move)
        assert (game.status == "won") == ("moves" in solution), solution["id"]


def test_full_grids():
    for grid in vectors("hands"):
        game = Game.from_position(grid["position"])
        assert game.points == grid["points"], grid["id"]
        assert game.status == ("won" if grid["won"] else "lost"), grid["id"]
