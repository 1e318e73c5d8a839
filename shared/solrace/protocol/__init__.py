"""Every message between client and server, defined once. docs/protocol.md explains them.

The two that a race consists of, `Step` and `Update`, are bare arrays. The rest are maps whose
`type` is the class's name in snake case. Times are milliseconds.
"""

from solrace.protocol.answers import *
from solrace.protocol.base import *
from solrace.protocol.codecs import *
from solrace.protocol.news import *
from solrace.protocol.requests import *
from solrace.scoring import Player as Player
from solrace.scoring import Standing as Standing
from solrace.scoring import Tally as Tally
from solrace.scoring import TeamScore as TeamScore
from solrace.verdict import RaceVerdict as RaceVerdict
