"""Reduce events to measures, block by block."""
