"""Numerical tools that know nothing of football."""
