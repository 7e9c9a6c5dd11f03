"""What a loaded model asks of its process, and what it takes to carry one into another."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import torch

_IMPORTED_IN = os.getpid()


def without_cached(value: object) -> dict[str, object]:
    """Return an object's attributes, less its cached properties, which can be made again."""
    return {
        name: one
        for name, one in vars(value).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def one_thread_if_forked() -> None:
    """Call before any product. A forked process lacks its parent's threads, and would wait for them for ever."""
    if os.getpid() != _IMPORTED_IN:
        torch.set_num_threads(1)


@contextmanager
def without_collections() -> Iterator[None]:
    """Hold the garbage collector off. Findings make no cycles, but have it walk all of torch's objects often."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def give_back_memory() -> None:
    """Have glibc return what finished batches freed. It would keep hundreds of megabytes that Python cannot reuse."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
