"""Practice: a deal at once, beside the ghosts of your best run on it and of par."""

from msgspec.structs import replace

from solrace import protocol as p
from solrace.scoring import Player, Run, Standing
from solrace.settings import HIDDEN_SEED, Settings
from solrace_server.api.attempts import Attempts, in_time
from solrace_server.api.rooms import checked
from solrace_server.deals.proofs import fresh_seed
from solrace_server.logic.deal import Deal, DealKind, cards_key
from solrace_server.logic.policies import Practice
from solrace_server.net.connection import Connection
from solrace_server.rooms.services import Services


class PracticeRequests:
    def __init__(self, attempts: Attempts, services: Services) -> None:
        self._attempts, self._archive, self._dealer = attempts, services.archive, services.dealer

    async def enter(self, connection: Connection, request: p.Practice) -> None:
        settings = checked(request.settings, connection)
        crowded = settings.is_match or settings.teams or settings.rated or settings.public
        p.require(not crowded, "Practice is one private race, for one person")
        p.require(not settings.season, "Practice does not count towards a season")
        p.require(HIDDEN_SEED not in (settings.seed, settings.board), "Give the seed or the board")
        self._attempts.resume(connection, lambda attempt: False)
        rules, address = settings.rules(1), connection.address
        deal = await in_time(self._deal(settings, address))
        key = cards_key(rules, deal.cards.opening(), settings.score_for(rules))
        if settings.chosen and (known := await self._archive.stored_deal(key, deal.game)):
            deal = replace(deal, proof="proven", solution=known.solution, polished=known.polished)
        if request.par_pace and deal.proof == "searching":
            deal = await in_time(self._dealer.prove(deal, address))
        best = await self._archive.best_run(key, deal.game, connection.key)
        ghosts = [best] if best else []
        if request.par_pace and deal.solution:
            ghosts.append(_par_ghost(deal, request.par_pace))
        self._attempts.start(connection, Practice(key, connection.key, deal, ghosts), settings)

    async def _deal(self, settings: Settings, address: str) -> Deal:
        rules = settings.rules(1)
        proof = Deal.proof_before_search(rules, wanted=not settings.any_deal)
        if settings.chosen:
            return Deal(rules.spec, settings.seed, proof, board=settings.board)
        if proof != "searching":
            return Deal(rules.spec, fresh_seed(), proof)
        kind = DealKind(rules.spec, settings.difficulty_for(rules))
        return self._dealer.take(kind) or await self._dealer.find(kind, address)


def _par_ghost(deal: Deal, pace: int) -> Standing:
    run = Run(rules := deal.rules, deal.cards.opening(), False, [Player("Par", bot=True)])
    for number, move in enumerate(deal.solution, 1):
        run.make(rules.notation.parse(move), number * pace)
    return run.standing()
