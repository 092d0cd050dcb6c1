"""The former home of the markets, until its callers have moved."""

from xgstream.match.markets import HANDICAPS as HANDICAPS
from xgstream.match.markets import TOTALS as TOTALS
from xgstream.match.markets import price as price
from xgstream.updates import Markets as Markets
