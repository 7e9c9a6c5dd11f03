"""What the pipelines share: their kinds of input, batching across texts, and the tuned path."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from importlib import import_module
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any, TypedDict, cast

import torch
from torch import Tensor
from transformers import Pipeline

from ..runtime.batching import BATCH_TOKENS, map_batches
from ..runtime.devices import named_device
from ..runtime.processes import one_thread_if_forked, without_cached, without_collections
from ..text.document import Document, as_document
from ..text.findings import Json, Metaphor, Pun

Progress = Callable[[float], None]
"""Is told what share of the work is done, from 0 to 1."""

_TEXTS_AT_ONCE = 512
_GPU_BATCH_TOKENS = 16_384


class Options(TypedDict, total=False):
    """What a call may set. Each pipeline names those that it takes, and explains them."""

    threshold: float | None
    is_split_into_words: bool
    assume_pun: bool
    return_attention: bool


class _Counted(Iterator[Any]):
    """An iterator with a length, for a progress bar."""

    def __init__(self, results: Iterator[Any], length: int) -> None:
        self._results, self._length = results, length

    def __next__(self) -> Any:
        return next(self._results)

    def __len__(self) -> int:
        return self._length


class TropesPipeline(Pipeline):
    """Cuts each input into pieces, runs the pieces of many inputs in length-sorted batches, and joins them.

    With no `dtype` it takes the tuned path. With one, it runs the model as it is, on plain torch.
    """

    model_type: str
    task_name: str
    is_reentrant = False
    """Whether several threads may be in `_forward` at once."""
    options: tuple[str, ...]
    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_video_processor = False

    def __init__(self, model: Any, **options: Any) -> None:
        if model.config.model_type != self.model_type:
            raise ValueError(f"This pipeline runs a {self.model_type} model, not a {model.config.model_type}.")
        dtype = options.get("dtype") or options.get("torch_dtype") or model.pipeline_dtype or "auto"
        for name in ("tokenizer", "local_files_only"):
            options.pop(name, None)
        options["processor"] = model.processor = model.processor or options.get("processor")
        if model.processor is None:
            raise ValueError("The model has no processor. Load it with from_pretrained, or pass processor=.")
        super().__init__(model.eval(), **options)
        # Within a process group, transformers leaves a model where it is, whatever device was named.
        if (
            options.get("device") not in (None, -1)
            and torch.distributed.is_available()
            and torch.distributed.is_initialized()
        ):
            self.device = named_device(options["device"])
            model.to(self.device)
        if dtype != "auto":
            model.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
        is_untouched, model.is_untouched = model.is_untouched, False
        self.runner = model.tuned(cached=is_untouched) if dtype == "auto" and model.dtype == torch.float32 else model

    def __getstate__(self) -> dict[str, object]:
        """Leave out the tuned encoder, whose layout suits one processor, and whatever else can be made again."""
        return without_cached(self) | {"runner": self.runner is not self.model}

    def __setstate__(self, state: dict[str, object]) -> None:
        one_thread_if_forked()
        self.__dict__.update(state)
        self.runner = self.model.tuned() if state["runner"] else self.model

    @property
    def features(self) -> Any:
        """The type of one input's result, for the `features` of `datasets.Dataset.map`."""
        datasets = import_module("datasets")  # By name, or an exported repo could not be loaded without it.

        def typed(shape: Any) -> Any:
            if isinstance(shape, dict):
                return {key: typed(one) for key, one in shape.items()}
            if isinstance(shape, list):
                return datasets.List(typed(shape[0]))
            return datasets.Value({str: "string", int: "int64", float: "float64"}[shape])

        return typed(self._result_shape(self._postprocess_params))

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, progress: Progress | None = None, **options: Any
    ) -> Any:
        """Return one input's result, a list of results for a list, and an iterator for any other iterable.

        Args:
            inputs: One input, or a list, generator or dataset of them.
            batch_size: At most this many sentences go through the encoder together. By default a batch is
                as large as is fastest.
            progress: Called as one input or a list advances.
            **options: The pipeline's own, which replace those that it was made with.
        """
        options.pop("num_workers", None)
        chosen = self._options(options)
        batch_size = self._batch_size if batch_size is None else batch_size
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}.")
        if isinstance(inputs, list | tuple) and not inputs:
            return []
        if self._is_one_input(inputs, chosen):
            return self._answer([inputs], chosen, batch_size, progress)[0]
        if isinstance(inputs, list | tuple):
            return self._answer(inputs, chosen, batch_size, progress)
        if isinstance(inputs, bytes | Mapping) or not (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")):
            raise TypeError(f"Expected a text, or a list or iterable of texts, not {type(inputs).__name__}.")
        results = self._stream(iter(inputs), chosen, batch_size)
        return _Counted(results, len(inputs)) if isinstance(inputs, Sized) else results

    def annotate(self, documents: Sequence[Document], *, progress: Progress | None = None, **options: Any) -> None:
        """Add this pipeline's typed findings to documents. The options are those of a call."""
        self._run(documents, self._options(options), self._batch_size, progress)

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Save the model, which brings its processor and this pipeline's code along."""
        self.model.save_pretrained(save_directory, **options)

    def preprocess(self, inputs: Any, **options: Any) -> Document:
        """Make a document of one input."""
        if not options.get("is_split_into_words"):
            return as_document(inputs)
        if not isinstance(inputs, list | tuple) or not all(isinstance(word, str) for word in inputs):
            raise TypeError("With is_split_into_words=True, give a list of words or a list of such lists.")
        return Document.from_words(inputs)

    @abstractmethod
    def postprocess(self, document: Document, **options: Any) -> Any:
        """Turn an annotated document's findings into JSON values."""

    @abstractmethod
    def _cut(self, document: Document) -> list[Any]:
        """Return what the model reads of a document, in pieces that each have a `size` in tokens."""

    @abstractmethod
    def _forward(self, pieces: list[Any]) -> Iterable[Any]:
        """Run one batch of pieces, and return a result for each."""

    @abstractmethod
    def _add_findings(self, document: Document, pieces: list[Any], results: list[Any], options: Options) -> None:
        """Annotate a document, given the results of its pieces."""

    @abstractmethod
    def _result_shape(self, options: Options) -> object:
        """Describe a result by dicts, lists of one item, and Python's types."""

    def _before_batches(self, pieces: list[Any]) -> None:
        """Do whatever is faster for all pieces together."""

    def _is_one_input(self, inputs: Any, options: Options) -> bool:
        if options.get("is_split_into_words") and isinstance(inputs, list | tuple):
            return isinstance(inputs[0], str)
        return isinstance(inputs, str)

    def _options(self, given: Mapping[str, object]) -> Options:
        return cast(Options, self._postprocess_params | self._sanitize_parameters(**given)[2])

    def _sanitize_parameters(self, **options: Any) -> tuple[object, object, Mapping[str, object]]:
        if unknown := [name for name in options if name not in self.options]:
            raise TypeError(
                f"Unknown option {unknown[0]!r}. This pipeline takes: {', '.join(self.options)}, batch_size."
            )
        threshold = options.get("threshold")
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
            raise ValueError(f"threshold must be a number from 0 to 1, not {threshold!r}.")
        return {}, {}, options

    def _stream(self, inputs: Iterator[Any], options: Options, batch_size: int | None) -> Iterator[Any]:
        while chunk := list(islice(inputs, _TEXTS_AT_ONCE)):
            yield from self._answer(chunk, options, batch_size, None)

    def _answer(
        self, inputs: Sequence[Any], options: Options, batch_size: int | None, progress: Progress | None
    ) -> list[Any]:
        documents = [self.preprocess(one, **options) for one in inputs]
        self._run(documents, options, batch_size, progress)
        return [self.postprocess(document, **options) for document in documents]

    @torch.inference_mode()
    @without_collections()
    def _run(
        self, documents: Sequence[Document], options: Options, batch_size: int | None, progress: Progress | None
    ) -> None:
        one_thread_if_forked()
        cuts = [self._cut(document) for document in documents]
        pieces = [piece for own in cuts for piece in own]
        self._before_batches(pieces)
        answers = map_batches(
            self._forward,
            pieces,
            [piece.size for piece in pieces],
            max_tokens=BATCH_TOKENS if self.device.type == "cpu" else _GPU_BATCH_TOKENS,
            max_items=batch_size,
            side_by_side=self.is_reentrant and getattr(self.runner.encoder, "is_compiled", False),
            progress=progress,
        )
        results = iter(answers)
        for document, own in zip(documents, cuts, strict=True):
            self._add_findings(document, own, list(islice(results, len(own))), options)

    def _on_device(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {name: tensor.to(self.device) for name, tensor in inputs.items()}


def findings_as_json(document: Document, findings: Iterable[Metaphor | Pun]) -> list[Json]:
    """Return findings as a pipeline gives them. Those of a list of words have the `index` of an item for offsets."""
    results = [finding.to_json() for finding in findings]
    if document.items is not None:
        for result in results:
            index = bisect_right(document.items, result.pop("start"), key=lambda item: item.start) - 1
            del result["end"]
            result |= {"word": document.items[index].text, "index": index}
    return results


def finding_shape(options: Options) -> dict[str, object]:
    """Describe the keys that all findings have."""
    place = {"index": int} if options.get("is_split_into_words") else {"start": int, "end": int}
    return {"entity_group": str, "word": str, **place, "score": float}
