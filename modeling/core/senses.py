"""How the sense index reaches a model, and travels with it."""

import importlib.util
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, Self

from ..lexicon.sense_index import INDEX_FILE, SenseIndex
from .errors import CheckpointError
from .hub_files import find_file
from .processing import TropesProcessor

INDEX_MODEL = "metaphor-senses"
"""The bundled model whose recipe builds the bundled index, and in whose folder that lies."""


class SenseProcessor(TropesProcessor):
    """A processor with a sense `index`: its checkpoint's own, or else the bundled one.

    Whole weights are saved with the index. A delta needs tropes anyway, so it leaves the bundled one out.
    """

    needs_own_index: ClassVar[bool] = False
    """Whether the model has tables by the index's rows, so that no other index will do."""
    own_index: SenseIndex | None = None

    @property
    def index(self) -> SenseIndex:
        return self.own_index or bundled_index()

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        if self.own_index or self.needs_own_index or options.get("tokenizer_from") is None:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            self.index.save(Path(save_directory, INDEX_FILE))
        super().save_pretrained(save_directory, **options)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | Path, **options: Any) -> Self:
        processor = super().from_pretrained(pretrained_model_name_or_path, **options)
        try:
            path = find_file(pretrained_model_name_or_path, INDEX_FILE, options)
        except CheckpointError:
            if cls.needs_own_index or not importlib.util.find_spec("tropes"):
                raise
        else:
            processor.own_index = _read(path)
        return processor


@lru_cache(maxsize=1)
def bundled_index() -> SenseIndex:
    """Return the sense index that comes with tropes."""
    return _read(Path(str(files("tropes.hub_configs")), INDEX_MODEL, INDEX_FILE))


def _read(path: Path) -> SenseIndex:
    """Models that name the same file share one copy."""
    return _read_once(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _read_once(path: Path, modified: int) -> SenseIndex:
    try:
        return SenseIndex.load(path)
    except ValueError as error:
        raise CheckpointError(str(error)) from error
