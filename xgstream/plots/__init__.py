"""Plots that can be published as they are."""
