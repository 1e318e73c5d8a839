"""Which commands need which rank. Any member may send the others."""

from solrace import protocol as p
from solrace_server.logic.hosts import Rank
from solrace_server.logic.room import Room

_NEEDS: dict[type[p.Message], tuple[Rank, str]] = {
    p.Start: (Rank.STAND_IN, "start the race"),
    p.Configure: (Rank.SUCCESSOR, "change the settings"),
    p.AddBot: (Rank.SUCCESSOR, "add a bot"),
    p.Kick: (Rank.SUCCESSOR, "remove somebody"),
    p.Readmit: (Rank.COHOST, "undo a removal"),
    p.Mute: (Rank.COHOST, "mute somebody"),
    p.SetEntry: (Rank.COHOST, "say who may enter"),
    p.Approve: (Rank.COHOST, "approve somebody"),
    p.LetIn: (Rank.COHOST, "say who sees the boards"),
    p.TurnOut: (Rank.COHOST, "say who sees the boards"),
    p.HoldRound: (Rank.COHOST, "hold the next round"),
    p.VoidRound: (Rank.COHOST, "void a round"),
    p.Organise: (Rank.COHOST, "organise without racing"),
    p.Appoint: (Rank.OWNER, "name co-hosts"),
    p.HandOver: (Rank.OWNER, "hand the room over"),
    p.Reschedule: (Rank.OWNER, "change the time"),
    p.SkipDate: (Rank.OWNER, "skip a date"),
    p.CloseRoom: (Rank.OWNER, "close the room"),
}
_RIGHTS = {
    rank: [kind.tag() for kind, (needed, _) in _NEEDS.items() if rank >= needed] for rank in Rank
}


def rank_of(room: Room, key: str) -> Rank:
    """Of a member."""
    hosts = room.hosts
    if (rank := hosts.rank(room.members[key].person)) or key != room.host:
        return rank
    ownerless = hosts.owner_left or not hosts.owner
    return Rank.SUCCESSOR if ownerless and not room.fixture else Rank.STAND_IN


def rights_of(rank: Rank) -> list[str]:
    return _RIGHTS[rank]


def check_right(room: Room, key: str, command: p.Command) -> None:
    needed, action = _NEEDS.get(type(command), (Rank.NONE, ""))
    if not room.policy.has_host and isinstance(command, p.Start | p.AddBot):
        return  # Somebody who is alone there may do these.
    if (rank := rank_of(room, key)) < needed:
        who = "the room's owner" if needed == Rank.OWNER else "the host"
        if rank and needed < Rank.OWNER:
            who = "the room's owner or a co-host"
        raise p.Rejected("not_allowed", f"Only {who} can {action}")
