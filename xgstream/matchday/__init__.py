"""A whole match day: finding its matches, and following each into a server."""
