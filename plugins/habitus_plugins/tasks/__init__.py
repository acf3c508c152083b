"""Tasks that are built from parameters."""
