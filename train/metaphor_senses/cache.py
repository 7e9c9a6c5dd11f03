"""Keeps what the frozen encoders give on disk, so that a run that is stopped loses little."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm.auto import tqdm

_Item = TypeVar("_Item", bound=Iterable[object])


def in_chunks(
    folder: Path, items: Sequence[_Item], compute: Callable[[Sequence[_Item]], np.ndarray], *, size: int
) -> np.ndarray:
    """Join the rows that are computed for items, so many at a time. A chunk's file is named by what it was made of."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = []
    for start in tqdm(range(0, len(items), size), desc=folder.name, mininterval=1):
        chunk = items[start : start + size]
        path = folder / f"{hashlib.sha256(repr([tuple(one) for one in chunk]).encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            np.save(partial := path.with_suffix(".partial.npy"), compute(chunk).astype(np.float16))
            partial.replace(path)
        parts.append(np.load(path))
    return np.concatenate(parts)
