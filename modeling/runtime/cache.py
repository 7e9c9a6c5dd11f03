"""Keeps tensors that are slow to make on disk, from where they are mapped and take memory only as they are read.

A file is named by a digest of all that it was made from, appears only once it is whole, and is checked on every
use. So no process needs a lock, and a file that is damaged or deleted is simply made again.

It holds the tensors, each at a multiple of 64 bytes, then their index in JSON, its length and a CRC-32. Safetensors
would need all of them in memory at once, and aligns them too loosely for vector instructions.
"""

import hashlib
import json
import logging
import mmap
import os
import shutil
import struct
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import torch
from huggingface_hub.constants import HF_ASSETS_CACHE
from torch import Tensor

logger = logging.getLogger(__name__)

LIMIT_BYTES = 4_000_000_000
"""Past this size the files that were longest unused are deleted. Nothing is written to a disk with less room."""

_FOOTER = struct.Struct("<QI")
_ALIGNMENT = 64
_ABANDONED_SECONDS = 3600

Maker = Callable[[], Iterable[tuple[str, Tensor]]]


def cache_folder() -> Path | None:
    """Return the folder that `TROPES_CACHE` names, `None` if that is `off`, and else one beside the Hub's cache."""
    named = os.environ.get("TROPES_CACHE") or Path(HF_ASSETS_CACHE, "tropes", "weights")
    return None if str(named).lower() in ("off", "0") else Path(named).expanduser()


def cached_tensors(key: object, make: Maker) -> dict[str, Tensor]:
    """Return the named tensors that `make` yields, from the cache if they are there.

    Args:
        key: JSON values that determine the tensors. With `None`, the cache is not used.
        make: Is called if need be, and perhaps twice.
    """
    if key is None or (folder := cache_folder()) is None:
        return dict(make())
    path = folder / f"{hashlib.sha256(json.dumps([torch.__version__, key]).encode()).hexdigest()[:32]}.tensors"
    with suppress(OSError, ValueError):
        return _read(path)
    try:
        _write(path, make)
        return _read(path)
    except (OSError, ValueError) as error:
        logger.debug("%s could not be cached: %s", path, error)
        return dict(make())


def _read(path: Path) -> dict[str, Tensor]:
    with path.open("rb") as file:
        size = file.seek(-_FOOTER.size, os.SEEK_END)
        index_size, saved = _FOOTER.unpack(file.read())
        file.seek(0)
        found, block = zlib.crc32(path.name.encode()), memoryview(bytearray(1 << 18))
        for start in range(0, size, len(block)):
            found = zlib.crc32(block[: file.readinto(block[: size - start])], found)
        if found != saved:
            raise ValueError(f"{path} is damaged.")
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    with suppress(OSError):  # The cache may be another user's, or part of an image.
        os.utime(path)
    return {
        name: torch.frombuffer(mapped, dtype=getattr(torch, dtype), count=count, offset=offset).view(shape)
        for name, (dtype, shape, count, offset) in json.loads(mapped[size - index_size : size]).items()
    }


def _write(path: Path, make: Maker) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(path.parent).free < LIMIT_BYTES:
        raise OSError("The disk is nearly full.")
    with tempfile.TemporaryDirectory(suffix=".partial", dir=path.parent) as scratch:
        index, checksum = {}, zlib.crc32(path.name.encode())
        with (partial := Path(scratch, path.name)).open("wb") as file:
            for name, tensor in make():
                index[name] = (str(tensor.dtype).removeprefix("torch."), tensor.shape, tensor.numel(), file.tell())
                for data in (tensor.detach().contiguous().numpy().data, bytes(-tensor.nbytes % _ALIGNMENT)):
                    file.write(data)
                    checksum = zlib.crc32(data, checksum)
            listed = json.dumps(index).encode()
            file.write(listed + _FOOTER.pack(len(listed), zlib.crc32(listed, checksum)))
        with suppress(PermissionError):  # On Windows, if another process was first and has mapped its own.
            partial.replace(path)
    with suppress(OSError):  # Another process may be doing the same.
        _trim(path.parent)


def _trim(folder: Path) -> None:
    for scratch in folder.glob("tmp*.partial"):  # Of a process that was killed.
        if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(scratch)
    total = 0
    for path in sorted(folder.glob(f"{'[0-9a-f]' * 32}.tensors"), key=lambda one: -one.stat().st_mtime):
        if (total := total + path.stat().st_size) > LIMIT_BYTES:
            path.unlink()
