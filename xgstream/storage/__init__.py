"""Stored files, their migrations, and the fitted settings."""
