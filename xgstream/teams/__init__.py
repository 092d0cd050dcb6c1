"""Team strengths, team names, and odds as evidence."""
