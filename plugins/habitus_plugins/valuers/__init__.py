"""Valuers: they learn what actions are worth."""
