"""The Numba side of compiling. It uses internals, so `pyproject.toml` bounds Numba's version."""

from habitus.compiling.backend.building import build, start_runtime

__all__ = ["build", "start_runtime"]
