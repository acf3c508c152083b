"""Hook bodies drawn from a grammar. `python tests/grammar.py FIRST COUNT` runs a long campaign."""

import collections
import random
import re
import sys
import textwrap

from programs import outcomes, refusal, subject

MEMORY = """
self.n, self.k, self.x, self.y, self.flag, self.last = 0, 2, 0.5, -1.25, False, None
self.q, self.p = np.array([1.0, -2.0, 0.5]), np.array([0.25, 0.0, 3.0])
self.m, self.long = np.arange(9.0).reshape(3, 3) - 3, np.arange(20) / 10
self.counts, self.small = np.array([2, 0, 1]), np.array([100, -3, 1], np.int8)
self.mask, self.bytes = np.array([True, False, True]), np.array([3, 5, 250], np.uint8)
self.rough, self.rough_row = 0.0, np.zeros(3)
"""
HELPERS = """
def decay(self):
    self.q = self.q * 0.5
def shifted(self, row, by=1.0):
    row += by
    return row
def either(self, value):
    if value > 0:
        return value
    return 0
def countdown(self, n):
    return 0 if n <= 0 or n > 9 else 0.5 + self.countdown(n - 1)
def evens(self, row):
    for at in range(len(row)):
        if at % 2 == 0:
            yield row[at]
@property
def row(self):
    return self.m[1]
"""
START = "i, j, u, v, b, a, c = turn, 1, 0.1 * turn, 2.0, turn > 1, self.p.copy(), self.q * 1.0"

# A capital letter stands for a whole number, a Float, a Boolean, any Number, a Position, a Vector,
# a Target vector, a masK, a Matrix, a slice (Cut), a Rough number, or a Statement.
RULES = {
    "I": """0; 1; 2; -1; 3; turn; i; j; self.n; self.k; 7; self.counts[P]
    | I + I; I - I; I * I; I // I; I % I; -I; abs(I); I ** 2
    ; I << I % 70; I >> P; I & I; I ^ I; ~I
    ; int(N); round(F); len(V); min(I, I); max(I, I); V.argmax(); np.argmin(V); K.sum()
    ; self.small[P]; self.bytes[P]; B + B; 2 ** (I % 9 + 58); math.floor(F)
    ; I if B else I
    ; np.count_nonzero(V); sum(range(I % 5)); self.counts.sum()
    ; M.shape[0]; np.sign(I); I * 3037000500
    ; sum(1 for z in V if z > N); max(range(3), key=lambda z: V[z]); np.searchsorted(np.sort(V), N)
    ; divmod(I, I)[1]; (I, I, 4)[P]; self.last or 0""",
    "F": """0.0; 0.5; -1.5; 2.0; 0.15; u; v; self.x; self.y; self.q[P]; self.p[P]
    | F + N; N - F; F * N; N / N; F // N; N % F; -F; abs(F); float(N); V[P]; M[P, P]; M[P][P]
    ; V.sum(); V.max(); np.min(V); V.mean(); M.sum(); V[K].sum(); V[C].sum(); math.sqrt(N)
    ; np.sqrt(F); max(F, F); min(V); np.maximum(F, N); np.clip(F, N, N); round(F, 1); math.inf
    ; math.nan; 1e308; self.long[C].sum(); V.prod(); F if B else F; np.sign(F); np.floor(F)
    ; sum(self.evens(V)); np.round(F, 1); V.std(); np.var(V, ddof=1); math.fmod(F, N)
    ; sum(z * u for z in self.evens(V) if B); max([z * 2 for z in V]); np.max(V[K])""",
    "B": """True; False; b; self.flag; self.mask[P]
    | N < N; N >= N; N == N; N != N; N < N <= N; not N; B and B; B or B; B & B; B | B; B ^ B; ~B
    ; K.any(); np.all(K); math.isnan(N); np.isfinite(F); I in (0, 2); N in V; bool(N); K[P]
    ; self.last is None; self.last == I; any(z > N for z in V); all(V); (I, I) == (I, I)
    ; np.isclose(F, F); np.array_equal(V, V); math.isclose(F, F)""",
    "N": """I; F; F; I | B; N if B else N; max(N, N); N or N; N and N; N * N; N + N; -N
    ; self.either(N); self.countdown(I)
    ; 2 ** -(I % 9); I ** (I % 5 - 1); (I + 1) ** -1""",
    "P": "0; 1; 2; -1; 0; 1; 2; turn % 3; j | I % 3; I % 3; -(I % 3); I",
    "C": ": ; : ; ::-1 | 1:; :2; :-1; I:; :I; I:I; ::2; I::-1; 1:I:2",
    "T": """self.q; self.p; a; c; self.m[P]; self.row
    | self.m[:, P]; self.m.T[P]; self.long[3:6]; self.long[I:][:3]; self.q[::-1]
    ; self.m.ravel()[::3]; self.counts; self.long[4:7]""",
    "V": """T; T; np.ones(3) | V + V; V * N; N - V; V / V; V / N; -V; abs(V); V ** 2; V // N; V % F
    ; np.where(K, V, N); np.maximum(V, N); V.copy(); V[C]; V[K]; M.sum(axis=0); M.max(axis=1)
    ; np.mean(M, -1); np.array([F, F, N]); np.zeros(I % 5)
    ; np.full(3, N); np.arange(3); V.cumsum()
    ; np.clip(V, N, N); K * N; K.astype(float); V.astype(int); np.roll(V, I); np.sort(V); self.small
    ; self.shifted(V); self.shifted(V, by=N); V[self.counts]; M[self.counts, self.counts]
    ; np.array([z + F for z in V]); np.zeros_like(V); M[M > N]; np.append(V[1:], N); np.diff(V)
    ; np.concatenate((V[:1], V[1:])); V[np.argsort(V, kind="stable")]; np.sqrt(V); np.argsort(V)
    ; M.argmin(axis=0); np.flatnonzero(K); M[K, P]; M[P, [2, 0, 1]]; np.arange(F % 2, 3, 0.75)""",
    "K": """self.mask; self.q > 0 | V > N; V <= V; V == N; ~K; K & K; K | B; K + K; np.isnan(V)
    ; (M > N).any(axis=0)""",
    "M": """self.m; self.m.T | M + V; M * N; M - M; np.outer(V, V); V[:, None] * V; np.eye(3); M[K]
    ; M[:, K]; M[C]; M[C, C]; M / M.sum(axis=1, keepdims=True); self.long[:9].reshape(3, -1)
    ; np.where(M > N, M, 0); M.copy(); np.array([V, V, V]); M[..., None][:, :, 0]""",
    "R": """N | math.exp(N); np.exp(F); math.log(N); np.log(F); N ** F; F ** N; math.pow(N, N)
    ; math.tanh(N); np.log1p(F); math.log(N, N); np.linalg.norm(V); np.logaddexp(F, N)
    ; math.acos(N); math.gamma(N); np.exp(V).sum(); (V ** N).max(); abs(V) @ abs(V)
    ; np.dot(abs(M), abs(V))[P]; (abs(M) @ abs(M)).sum()""",
    "S": """i = I; j = I; u = F; v = N; b = B; a = V; c = T; self.n += 1; self.k = I; self.x = N
    ; self.y += N; self.flag = B; self.last = I; self.last = None; self.rough = R; self.rough = R
    ; T[P] = N; T[P] += N; T[C] = V; T[:] = V; T[C] = N; T[K] = N; T[K] *= N; T[K] = V[K]; a += V
    ; c -= V; c *= N; self.q += V; self.p /= V; self.q *= N; self.q = V; self.q = a
    ; self.p = V * 1.0
    ; self.m -= V; self.m += M; self.m[P] = V; self.m[:, P] -= V; self.m[P, P] = N
    ; self.m = M + 1.0
    ; self.m[K] = V; self.m[M > N] = N; self.counts[P] += N; self.counts += I; self.counts[:] = V
    ; self.small += I; self.small[P] = N; self.bytes[P] -= I; self.mask[:] = K; self.mask[P] = N
    ; self.mask &= K; self.decay(); self.shifted(T); u, v = v, F; u, v, self.y = V; w = N
    ; self.x = w; self.q[self.counts] += V; T.fill(N); assert B; np.add(V, V, out=T); i *= I
    ; self.long[1:] += self.long[:-1]; self.long[C] = N; self.rough_row[:] = np.exp(V); i //= I
    ; self.q[0], self.q[P] = self.q[P], self.q[0]; self.q, self.p = self.p * 1.0, self.q * 1.0
    | if B:{S}; if N:{S}else:{S}; for i in range(I % 4):{S}
    ; for u in V:{S}; if B:{return}
    ; for j, (u, v) in enumerate(zip(V, V)):{S}; for v in self.evens(V):{S\\nif B:{break}}
    ; for i in range(2, -1, -1):{if B:{continue}S}else:{S}; for a in M:{S}; for v in (N, N):{S}
    ; j = 0\\nwhile j < 3 and B:{j += 1\\nu = F\\nself.y -= N}""",
}


def _alternatives(text):
    text = re.sub(r"\n\s*", " ", text).replace("\\n", "\n")
    leaves, branches = re.split(r"(?<=[^KB] )\| ", text, maxsplit=1)
    return [[each.strip() for each in half.split(";")] for half in (leaves, branches)]


_RULES = {name: _alternatives(text) for name, text in RULES.items()}


def expand(name, depth, draw):
    """Write one thing that a rule allows."""
    leaves, branches = _RULES[name]
    chance = {"S": 0.25, "P": 0.2, "T": 0.3}.get(name, 0.6) if depth > 0 else 0
    form = draw.choice(branches if draw.random() < chance else leaves)

    def part(found):
        if found[0] == "S":
            return "\n".join(expand("S", depth - 1, draw) for _ in range(draw.randint(1, 2)))
        text = expand(found[0], draw.randint(1, 2) if name == "S" else depth - 1, draw)
        return text if found[0] == "C" or re.fullmatch(r"[a-z.]+", text) else f"({text})"

    text = re.sub(r"(?<![\w.])[A-Z](?!\w)", part, form)
    while block := re.search(r"\{([^{}]*)\}", text):
        inner = textwrap.indent(block[1].rstrip(), "    ")
        text = f"{text[: block.start()]}\n{inner}\n{text[block.end() :]}"
    return text.rstrip()


def body(seed):
    """Draw a hook. A line that does not compile is drawn again, since it tests nothing more."""
    draw, lines = random.Random(seed), [START]
    while len(lines) < 5:
        lines.append(expand("S", 2, draw))
        if refusal(subject(MEMORY, "\n".join(lines), HELPERS)):
            lines.pop()
    return "\n".join(
        [*lines, "self.x, self.y = self.x + u + v + a.sum() + c.sum(), self.y + i + j"]
    )


def trial(seed):
    """Return what happened at each turn of one hook."""
    text = body(seed)
    cls = subject(MEMORY, text, HELPERS)
    try:
        return ["refused"] if refusal(cls) else list(outcomes(cls, range(5), seed % 4 > 0, True))
    except Exception as error:
        error.add_note(f"seed {seed}:\n{text}")
        raise


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    tally = collections.Counter()
    for number in range(first, first + count):
        try:
            tally.update(trial(number))
        except Exception as failure:
            tally["WRONG"] += 1
            print(
                f"{number}: {failure!r:.600}",
                *getattr(failure, "__notes__", ()),
                sep="\n",
                flush=True,
            )
        if (number + 1 - first) % 500 == 0 or number + 1 == first + count:
            print(f"{number + 1 - first:,} hooks: {dict(tally)}", flush=True)
