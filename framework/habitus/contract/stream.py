"""Random numbers that belong to one subject, the same in Python and in compiled code."""

import hashlib
import math

import numpy as np

from habitus.compiling import Word, add64, rarely, shift64

_UNIT = 2.0**-53

# Marsaglia and Tsang's (2000) ziggurat: 256 layers of equal area under exp(-x^2 / 2).
_TAIL = 3.6541528853610088


def _layer_widths() -> np.ndarray:
    def height(x: float) -> float:
        return math.exp(-x * x / 2)

    area = _TAIL * height(_TAIL) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    widths = [area / height(_TAIL), _TAIL]
    while len(widths) < 256:
        widths.append(math.sqrt(-2 * math.log(area / widths[-1] + height(widths[-1]))))
    return np.array([*widths, 0.0])


_WIDTH = _layer_widths()
_HEIGHT = np.exp(-(_WIDTH**2) / 2)


class Stream:
    """One subject's random numbers, from the SFC64 generator. Hooks reach it as `self.random`."""

    def __init__(self) -> None:
        self.a: int = Word(0)
        self.b: int = Word(0)
        self.c: int = Word(0)
        self.counter: int = Word(1)

    def bits(self) -> int:
        """Draw 64 random bits."""
        result = add64(add64(self.a, self.b), self.counter)
        self.counter = add64(self.counter, 1)
        self.a = self.b ^ (self.b >> 11)
        self.b = add64(self.c, shift64(self.c, 3))
        self.c = add64(shift64(self.c, 24) | (self.c >> 40), result)
        return result

    def random(self) -> float:
        """Draw a number from 0 up to, but not including, 1."""
        return (self.bits() >> 11) * _UNIT

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """Draw a number from `low` up to, but not including, `high`."""
        return low + (high - low) * self.random()

    def integer(self, count: int) -> int:
        """Draw a whole number from 0 up to, but not including, `count`."""
        return int(self.random() * count)

    def exponential(self, mean: float = 1.0) -> float:
        """Draw a waiting time."""
        return -mean * math.log(1.0 - self.random())

    def gamma(self, shape: float, scale: float = 1.0) -> float:
        """Draw from a gamma distribution."""
        if not shape > 0:
            raise ValueError("the shape must be above 0")
        boost = 1.0 if shape >= 1 else (1.0 - self.random()) ** (1 / shape)
        centre = (shape if shape >= 1 else shape + 1) - 1 / 3  # Marsaglia and Tsang's method
        while True:
            x = self.normal()
            root = 1 + x / math.sqrt(9 * centre)
            cube = root * root * root
            if cube > 0 and -self.exponential() < x * x / 2 + centre * (1 - cube + math.log(cube)):
                return float(scale * boost * centre * cube)

    def beta(self, a: float, b: float) -> float:
        """Draw from a beta distribution."""
        first, second = self.gamma(a), self.gamma(b)
        return (
            first / (first + second)
            if first > 0
            else float(self.random() * (a + b) < a and second == 0)
        )

    def normal(self, mean: float = 0.0, sd: float = 1.0) -> float:
        """Draw from a normal distribution."""
        layer, x = self._in_layer()
        return float(mean + sd * (x if abs(x) < _WIDTH[layer + 1] else self._at_edge(layer, x)))

    def _in_layer(self) -> tuple[int, float]:
        """Draw a layer of the ziggurat, and a point across it."""
        bits = self.bits()
        layer = bits & 255
        return layer, ((bits >> 10) * _UNIT - 1.0) * _WIDTH[layer]

    @rarely
    def _at_edge(self, layer: int, x: float) -> float:
        """Keep a point that lies beyond the layer above, or draw again."""
        while abs(x) >= _WIDTH[layer + 1]:
            if layer == 0:
                beyond = self.exponential(1.0 / _TAIL)
                while self.exponential(2.0) < beyond * beyond:
                    beyond = self.exponential(1.0 / _TAIL)
                return math.copysign(_TAIL + beyond, x)
            if self.uniform(_HEIGHT[layer], _HEIGHT[layer + 1]) < math.exp(-x * x / 2):
                break
            layer, x = self._in_layer()
        return x


def keyed_words(key: tuple[object, ...], subjects: np.ndarray, count: int) -> np.ndarray:
    """Give each subject `count` random words that depend on the key and its number alone.

    Subject i gets words i * count and onward of the SplitMix64 sequence that the key starts.
    """
    start = np.frombuffer(hashlib.sha256(repr(key).encode()).digest()[:8], "<u8")
    position = subjects.astype(np.uint64)[:, None] * np.uint64(count)
    word = start + (position + np.arange(1, count + 1, dtype=np.uint64)) * 0x9E3779B97F4A7C15
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB
    return np.asarray(word ^ (word >> 31))


def keyed_fractions(key: tuple[object, ...], subjects: np.ndarray) -> np.ndarray:
    """Give each subject one number strictly between 0 and 1."""
    return np.asarray(((keyed_words(key, subjects, 1)[:, 0] >> 12) + 0.5) * 2.0**-52)
