"""Readers: any supported source as events."""
