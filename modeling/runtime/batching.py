"""Length-sorted batches, with the order restored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

BATCH_TOKENS = 1024
"""Enough rows to keep a processor's matrix units busy, and few enough to stay in its cache."""
_BATCHES_A_THREAD = 3
"""With fewer, the threads would wait too long for the last one."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def pad(rows: Sequence[Sequence[Any]], value: float = 0, dtype: type = np.int64) -> Tensor:
    """Stack rows of unequal lengths into `(rows, longest)`."""
    padded: np.ndarray = np.full((len(rows), max(map(len, rows), default=0)), value, dtype=dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def sorted_batches(
    sizes: Sequence[int], *, max_tokens: int = BATCH_TOKENS, max_items: int | None = None
) -> Iterator[list[int]]:
    """Group indices by size, so that a batch holds little padding and at most `max_tokens` with it."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        if batch and ((len(batch) + 1) * sizes[batch[0]] > max_tokens or len(batch) == max_items):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def map_batches(
    run: Callable[[list[_Item]], Iterable[_Result]],
    items: Sequence[_Item],
    sizes: Sequence[int],
    *,
    max_tokens: int = BATCH_TOKENS,
    max_items: int | None = None,
    side_by_side: bool = False,
    progress: Callable[[float], object] | None = None,
) -> list[_Result]:
    """Run length-sorted batches of items, and return one result an item in the items' own order.

    Args:
        run: Returns a result for each item of a batch.
        items: What it is given.
        sizes: Their tokens.
        max_tokens: The most in a batch, with its padding.
        max_items: The most items in one.
        side_by_side: Whether each of torch's threads may take whole batches, for inference. One's Python then runs
            beside another's encoder, instead of keeping all but one core waiting.
        progress: Is told the share of the tokens that is done.
    """
    batches = list(sorted_batches(sizes, max_tokens=max_tokens, max_items=max_items))
    results: dict[int, _Result] = {}
    done, total, threads = 0, sum(sizes), torch.get_num_threads()

    def run_one(batch: list[int]) -> list[_Result]:
        return list(run([items[index] for index in batch]))

    with ExitStack() as stack:
        if side_by_side and threads > 1 and len(batches) >= _BATCHES_A_THREAD * threads:
            stack.callback(torch.set_num_threads, threads)  # Threads that start later take the last number set.
            pool = ThreadPoolExecutor(threads, "tropes-batch", initializer=_keep_to_one_thread)
            stack.callback(pool.shutdown, cancel_futures=True)
            answers = pool.map(torch.inference_mode()(run_one), batches)
        else:
            answers = map(run_one, batches)
        for batch, own in zip(batches, answers, strict=True):
            results.update(zip(batch, own, strict=True))
            done += sum(sizes[index] for index in batch)
            if progress:
                progress(done / total)
    return [results[index] for index in range(len(items))]


def _keep_to_one_thread() -> None:
    torch.get_num_threads()  # Torch's first call in a thread sets its number, and would undo ours.
    torch.set_num_threads(1)
