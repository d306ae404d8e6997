"""Dense blocks of a binary matrix, by seeding and growing."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, gammaln

from ..progress import Progress, silent
from .bit_rows import pack, shared_ones

SEED_ROWS = 10
MOST_SEEDS = 5000
SIGNIFICANT = -2.0
"""The log10 of the bound that a block must beat."""
_PROBES = 3000
"""Seeds are ranked by their best partners among this many rows."""


@dataclass(frozen=True, eq=False)
class Block:
    rows: np.ndarray
    columns: np.ndarray
    ones: int
    log10_p: float


def chance_bound(shape: tuple[int, ...], rows: int, columns: int, ones: int, density: float) -> float:
    """log10 of an upper bound on the chance that a random matrix holds a block this large and this full.

    It is the number of places for such a block times the binomial tail of its ones; the tail is itself
    bounded by a geometric series from its first term.
    """

    def log_choose(n: int, k: int) -> float:
        return float(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    cells = rows * columns
    ratio = (cells - ones) / (ones + 1) * density / (1 - density)
    if ratio >= 1:
        return 0.0
    tail = log_choose(cells, ones) + ones * np.log(density) + (cells - ones) * np.log1p(-density) - np.log1p(-ratio)
    return min(0.0, float((log_choose(shape[0], rows) + log_choose(shape[1], columns) + tail) / np.log(10)))


def find_blocks(
    binary: np.ndarray,
    *,
    consistency: float = 0.7,
    overlap: float = 0.25,
    least_rows: int = 20,
    least_columns: int = 10,
    wanted_share: float = 0.15,
    progress: Progress = silent,
) -> list[Block]:
    """Significant blocks, best first. Every row of a block is at least `consistency` full.

    A block is widened towards `wanted_share` of the columns, but only by columns that plainly follow it.
    One that shares more than `overlap` of its cells with a better one is dropped.
    """
    binary = np.ascontiguousarray(binary, dtype=bool)
    words, density, (height, width) = pack(binary), float(binary.mean()), binary.shape
    if min(height - SEED_ROWS, width - least_columns) <= 0 or not 0 < density < 1:
        return []
    counts, wanted = binary.view(np.uint8), max(least_columns, round(wanted_share * width))

    def columns_of(rows: np.ndarray) -> np.ndarray:
        fill = counts[rows].sum(axis=0, dtype=np.int32) / len(rows)
        following = (fill >= density + 3.5 * np.sqrt(density * (1 - density) / len(rows))) & (fill >= 1.4 * density)
        number = max(least_columns, (fill >= consistency).sum(), min(wanted, following.sum()))
        chosen = np.zeros(width, bool)
        chosen[np.argsort(-fill, kind="stable")[:number]] = True
        return chosen

    found, taken, grown = [], np.zeros(height, bool), 0
    for seed in _seed_order(words, progress):
        if taken[seed]:
            continue
        if (grown := grown + 1) > MOST_SEEDS:
            break
        if grown % 100 == 0:
            progress(0.3 + 0.7 * grown / MOST_SEEDS, "Growing blocks")
        agreement = shared_ones(words, words[:, seed].copy())
        close = np.flatnonzero(agreement >= np.partition(agreement[:: 1 + height // 4000], -SEED_ROWS)[-SEED_ROWS])
        rows = close[np.argsort(-agreement[close], kind="stable")[:SEED_ROWS]]
        for _ in range(2):
            columns = columns_of(rows)
            filled = shared_ones(words, pack(columns[None])[:, 0])
            least = int(np.ceil(consistency * columns.sum() - 1e-9))
            # In a narrow block, rows must be fuller than that, or many would join by chance.
            while least < columns.sum() and height * bdtrc(least - 1, columns.sum(), density) > max(
                1, 0.05 * (filled >= least).sum()
            ):
                least += 1
            if len(rows := np.flatnonzero(filled >= least)) < min(SEED_ROWS, least_rows) // 2:
                break
        ones = int(filled[rows].sum())
        if (
            len(rows) >= least_rows
            and (bound := chance_bound(binary.shape, len(rows), int(columns.sum()), ones, density)) < SIGNIFICANT
        ):
            found.append(Block(rows, np.flatnonzero(columns), ones, bound))
            taken[rows] = True
    return _distinct(sorted(found, key=lambda block: block.log10_p), binary.shape, overlap)


def _seed_order(words: np.ndarray, progress: Progress) -> np.ndarray:
    """Rows by how well their closest partners agree with them."""
    height = words.shape[1]
    probes = np.random.default_rng(0).permutation(height)[:_PROBES]
    best, second = np.zeros((2, height), np.int32)
    for done, probe in enumerate(probes):
        if done % 200 == 0:
            progress(0.3 * done / len(probes), "Choosing seeds")
        agreement = shared_ones(words, words[:, probe].copy())
        agreement[probe] = 0
        np.maximum(second, np.minimum(best, agreement), out=second)
        np.maximum(best, agreement, out=best)
    return np.argsort(-(best + second), kind="stable")


def _distinct(blocks: list[Block], shape: tuple[int, ...], overlap: float) -> list[Block]:
    rows, columns = (np.zeros([size, len(blocks)], bool) for size in shape)
    kept: list[Block] = []
    for block in blocks:
        shared = rows[block.rows, : len(kept)].sum(axis=0) * columns[block.columns, : len(kept)].sum(axis=0)
        if shared.max(initial=0) <= overlap * len(block.rows) * len(block.columns):
            rows[block.rows, len(kept)] = columns[block.columns, len(kept)] = True
            kept.append(block)
    return kept
