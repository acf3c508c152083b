"""Reduce events to measures, block by block, and judge claims from them."""
