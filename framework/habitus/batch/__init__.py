"""Run whole plans: cut them into blocks, run those on every core, and gather the tables."""
