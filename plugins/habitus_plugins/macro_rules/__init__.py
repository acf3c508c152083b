"""Macro rules: they decide when macros form and dissolve."""
