import gc
import logging
import os
from pathlib import Path

import matplotlib as mpl
import pytest

mpl.use("agg")
gc.set_threshold(50_000, 20, 100)  # full collections of a test process's large heap are slow
os.environ.setdefault("HABITUS_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "code"))


class Notes(logging.Handler):
    """Keeps what Habitus tells the user, and fails a test that falls back to Python unawares."""

    def __init__(self):
        super().__init__()
        self.said = []
        self.expect_python = False

    def emit(self, record):
        self.said.append(record.getMessage())
        if "in Python" in self.said[-1] and not self.expect_python:
            pytest.fail(self.said[-1], pytrace=False)

    def about(self, words):
        return [message for message in self.said if words in message]


@pytest.fixture(scope="session", autouse=True)
def _notes():
    handler = Notes()
    logging.getLogger("habitus").addHandler(handler)
    return handler


@pytest.fixture(autouse=True)
def notes(_notes):
    yield _notes
    _notes.said, _notes.expect_python = [], False


@pytest.fixture(scope="session", autouse=True)
def _always_compile():
    """Keep the tests' small runs from slipping into Python, where they would test less."""
    from habitus.compiling import effort

    effort.BRIEF = -1


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
