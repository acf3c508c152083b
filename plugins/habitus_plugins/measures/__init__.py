"""Measures: they turn events into numbers."""
