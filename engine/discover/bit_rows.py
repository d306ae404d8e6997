"""Binary rows as bits, where one instruction compares 64 samples."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from .compiled import compiled


def pack(binary: np.ndarray) -> np.ndarray:
    """Words by rows, from rows by samples."""
    padded = np.zeros((len(binary), -(-binary.shape[1] // 64) * 8), np.uint8)
    padded[:, : -(-binary.shape[1] // 8)] = np.packbits(binary, axis=1)
    return np.ascontiguousarray(padded.view(np.uint64).T)


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@compiled
def shared_ones(words: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For each row, how many of the samples in `mask` (one packed row) it has."""
    counts = np.zeros(words.shape[1], np.int32)
    for w in range(len(mask)):
        bits, row = mask[w], words[w]
        for i in range(len(row)):
            counts[i] += np.int32(_ones(row[i] & bits))  # type: ignore[call-arg]
    return counts
