"""Vectors at two bits a number. For their size, many coarse numbers keep more of a vector than a few fine ones."""

import numpy as np

# The four levels that lose least of a standard normal variable, and the bounds between them (Max 1960).
_LEVELS = np.array([-1.510, -0.453, 0.453, 1.510], dtype=np.float32)
_BOUNDS = (-0.982, 0.0, 0.982)
_SHIFTS = np.array([0, 2, 4, 6], dtype=np.uint8)
_BYTES = _LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3]


def pack(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `(rows, width / 4)` bytes, and the `(width,)` scales by which to multiply what `unpack` makes of them."""
    scales = np.sqrt(np.square(vectors).mean(axis=0)).clip(min=1e-9).astype(np.float32)
    levels = np.digitize(vectors / scales, _BOUNDS).astype(np.uint8).reshape(len(vectors), -1, 4)
    return np.bitwise_or.reduce(levels << _SHIFTS, axis=-1), scales


def unpack(packed: np.ndarray) -> np.ndarray:
    """Turn `(..., width / 4)` bytes into `(..., width)` numbers."""
    return _BYTES[packed].reshape(*packed.shape[:-1], 4 * packed.shape[-1])
