"""Layouts of recorded data."""
