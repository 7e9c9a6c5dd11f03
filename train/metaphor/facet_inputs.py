"""Runs a frozen BasicBERT once over the facets' sentences, and keeps what the facets will read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm.auto import tqdm

from tropes.metaphor.configuration import POS_TAGS
from tropes.runtime.batching import map_batches

_SENTENCES_A_FILE = 400


class Read(NamedTuple):
    """A sentence's inputs to the facets, `(words, inputs)` in half precision, and the lemma of each word."""

    inputs: Tensor
    lemmas: list[str]


def read_sentences(model: Any, sentences: Sequence[list[str]], folder: Path) -> list[Read]:
    """Read sentences of units with a tuned model. The answers are kept in a folder as they come."""
    folder.mkdir(parents=True, exist_ok=True)
    read: list[Read] = []
    for start in tqdm(range(0, len(sentences), _SENTENCES_A_FILE), desc="reading", mininterval=5):
        part, path = sentences[start : start + _SENTENCES_A_FILE], folder / f"{start}.safetensors"
        if not path.exists():
            save_file(_encode(model, part), path.with_suffix(".partial"))
            path.with_suffix(".partial").replace(path)
        kept, sizes = load_file(path), list(map(len, part))
        for words, inputs, tags in zip(part, kept["inputs"].split(sizes), kept["tags"].split(sizes), strict=True):
            lemmas = map(model.processor.lemma, words, [POS_TAGS[tag] for tag in tags.tolist()])
            read.append(Read(inputs, list(lemmas)))
    return read


@torch.no_grad()
def _encode(model: Any, sentences: Sequence[list[str]]) -> dict[str, Tensor]:
    processor = model.processor
    pieces = [piece for words in sentences for piece in processor.prepare_windows(processor.recase(words))]
    seen: list[Tensor] = []

    def run(batch: list[Any]) -> list[tuple[Tensor, Tensor]]:
        inputs = processor.collate([sentence for _, sentence in batch])
        tags = model(**{name: tensor.to(model.device) for name, tensor in inputs.items()}).pos_logits.argmax(dim=-1)
        kept = [slice(keep.start - read.start, keep.stop - read.start) for (read, keep), _ in batch]
        return [(row[own].half().cpu(), tag[own].cpu()) for row, tag, own in zip(seen.pop(), tags, kept, strict=True)]

    with model.facets.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        inputs, tags = zip(*map_batches(run, pieces, [sentence.size for _, sentence in pieces]), strict=True)
    return {"inputs": torch.cat(inputs), "tags": torch.cat(tags)}
