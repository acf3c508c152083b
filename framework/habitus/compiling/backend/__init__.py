"""The Numba side of compiling. It uses Numba's internals, so `pyproject.toml` bounds the version."""

from habitus.compiling.backend.linker import build, start_runtime

__all__ = ["build", "start_runtime"]
