"""Before and between matches: fixtures, ratings, seasons and staking."""
