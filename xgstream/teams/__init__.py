"""Who a team is and how strong it is. Everything above uses `ratings.TeamRatings`."""
