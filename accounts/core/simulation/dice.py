"""Counter-based random numbers (SplitMix64).

A draw depends only on the seed, its purpose, the time and whose it is. So nothing that happens to
one account moves another's luck, and the future can be played twice.
"""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from numpy.typing import ArrayLike

ROW_BITS = 20


@dataclass(frozen=True)
class Dice:
    """One die for each of `keys`, at one `time`."""

    seed: int
    time: int
    keys: np.ndarray
    topic: str = ""

    def about(self, topic: str) -> "Dice":
        """Dice whose draws are independent of these, even for the same purpose."""
        return Dice(self.seed, self.time, self.keys, f"{self.topic}/{topic}")

    def __getitem__(self, which: np.ndarray) -> "Dice":
        return Dice(self.seed, self.time, self.keys[which], self.topic)

    def repeat(self, counts: np.ndarray) -> tuple[np.ndarray, "Dice"]:
        """For `counts` rows a key: each row's position in `keys`, and a die of its own."""
        owner = np.repeat(np.arange(len(counts)), counts)
        place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
        keys = (self.keys[owner] << ROW_BITS) + place
        return owner, Dice(self.seed, self.time, keys, f"{self.topic}/row")

    def number(self) -> np.ndarray:
        """For dice from `repeat`, under 1,000 to a key: a short number that is each row's own."""
        key, place = np.divmod(self.keys, 2**ROW_BITS)
        return key * 1000 + place

    def bits(self, purpose: str) -> np.ndarray:
        name = f"{self.seed} {self.time} {self.topic} {purpose}"
        salt = blake2b(name.encode(), digest_size=8).digest()
        x = self.keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        x += np.uint64(int.from_bytes(salt))
        x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return x ^ (x >> np.uint64(31))

    def uniform(self, purpose: str) -> np.ndarray:
        """Strictly between 0 and 1."""
        return ((self.bits(purpose) >> np.uint64(12)).view(np.int64) + 0.5) / 2.0**52

    def flip(self, purpose: str, chance: ArrayLike) -> np.ndarray:
        return self.uniform(purpose) < np.asarray(chance)

    def between(self, purpose: str, low: int, high: int | np.ndarray) -> np.ndarray:
        """Whole numbers from `low` up to, but without, `high`."""
        return low + (self.uniform(purpose) * (high - low)).astype(np.int64)

    def normal(self, purpose: str) -> np.ndarray:
        """Standard normal, by Box-Muller."""
        radius = np.sqrt(-2 * np.log(self.uniform(purpose)))
        return radius * np.cos(2 * np.pi * self.uniform(purpose + " angle"))

    def spread(self, purpose: str, sigma: float) -> np.ndarray:
        """Log-normal with a mean of 1."""
        return np.exp(sigma * self.normal(purpose) - sigma**2 / 2)

    def choose(
        self, purpose: str, weights: ArrayLike, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """Positions in `weights`: one list, a row a key, or the `rows` of a shared matrix."""
        edges = np.cumsum(weights, axis=-1, dtype=float)
        edges /= edges[..., -1:]
        draw = self.uniform(purpose)
        chosen = np.zeros(len(draw), np.int64)
        for edge in edges.T[:-1]:
            chosen += draw > (edge if rows is None else edge[rows])
        return chosen

    def count(self, purpose: str, mean: np.ndarray) -> np.ndarray:
        """Poisson counts by inversion; above a mean of 30, the normal approximation."""
        counts = np.zeros(len(mean), np.int64)
        large = mean > 30
        rough = mean[large] + np.sqrt(mean[large]) * self[large].normal(purpose)
        counts[large] = np.rint(rough).clip(0, 2**ROW_BITS - 1)
        mass = np.exp(-mean)
        left = self.uniform(purpose) - mass
        going = np.flatnonzero(~large & (left > 0))
        for k in range(1, 100):
            if not len(going):
                break
            counts[going] = k
            mass[going] *= mean[going] / k
            left[going] -= mass[going]
            going = going[left[going] > 0]
        return counts
