"""Arbiters: they weigh a planner against a habit."""
