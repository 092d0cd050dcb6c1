"""The former home of `market_rates`, until its callers have moved."""

from xgstream.match.odds import market_rates as market_rates
