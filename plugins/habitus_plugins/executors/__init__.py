"""Executors: they run macros."""
