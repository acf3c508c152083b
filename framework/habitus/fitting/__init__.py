"""Fit architectures to recorded choices, and compare them."""
