"""Claims, which remember whether they have been tested."""

from sojourn.blocks.claims import Claim
from sojourn.snapshots.codecs import WHOLE, Group
from sojourn.snapshots.kinds.basics import SUBJECT
from sojourn.snapshots.schema import component

component("claim", Group(Claim, SUBJECT, checks=WHOLE, failures=WHOLE))
