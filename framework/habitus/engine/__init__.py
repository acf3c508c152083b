"""Advance subjects through their phases, and emit events."""
