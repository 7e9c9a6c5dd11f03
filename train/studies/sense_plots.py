"""The papers' figures on word senses. They name a sense by its key and its field, as a gloss would not fit."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from tropes.core.hub_files import load_base_encoder, load_base_tokenizer
from tropes.core.layers import pool_words
from tropes.eval.semcor import TaggedSentence
from tropes.metaphor.processing import BasicBertProcessor
from tropes.runtime.batching import map_batches
from tropes.text.findings import Json

_PLOTTED_SENSES = 7
_USES_OF_A_SENSE = 60
_CONTEXT_WORDS = 12
_MARKERS = "osD^vPX"
_CHARTED_SENSES = 5


def plot_senses(word: str, sentences: Sequence[TaggedSentence], *, encoder: str, wordnet: Any) -> Figure:
    """Plot the first two principal components of a lemma's uses, for its commonest senses in SemCor."""
    lemma = "_".join(word.lower().split())
    uses = defaultdict(list)
    for sentence in sentences:
        for place, key in enumerate(sentence.sense_keys):
            if key and key.partition("%")[0] == lemma:
                start = max(place - _CONTEXT_WORDS, 0)
                uses[key].append((sentence.words[start : place + _CONTEXT_WORDS], place - start))
    keys = sorted(uses, key=lambda key: -len(uses[key]))[:_PLOTTED_SENSES]
    samples = [random.Random(0).sample(uses[key], min(len(uses[key]), _USES_OF_A_SENSE)) for key in keys]
    if (total := sum(map(len, samples))) < 3:
        raise ValueError(f"SemCor tags {total} uses of {word!r}, and a plot needs 3. Give a lemma, such as 'get'.")
    vectors = _word_vectors(encoder, [use for sample in samples for use in sample])
    points = torch.from_numpy(PCA(2, random_state=0).fit_transform(vectors)).split([len(one) for one in samples])

    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for key, own, marker in zip(keys, points, _MARKERS, strict=False):
        axes.scatter(
            own[:, 0], own[:, 1], s=18, marker=marker, alpha=0.75, label=f"{_name(key, wordnet)}: {len(uses[key])}"
        )
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.set_title(f'Senses of "{word}" in SemCor', parse_math=False)
    figure.legend(loc="outside right upper", fontsize="small", title="Sense and its number of uses")
    return figure


def chart_pun(text: str, meaning: Json, *, wordnet: Any) -> Figure:
    """Chart the best senses in a result of `pipeline("pun-interpretation")`, with the chosen two in colour."""
    if not meaning["senses"]:
        raise ValueError(f"There is nothing to chart. {meaning['reason']}")
    chosen = {sense["sense_key"] for sense in meaning["senses"]}
    best = meaning["candidates"][:_CHARTED_SENSES][::-1]
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [_name(sense["sense_key"], wordnet) for sense in best],
        [sense["score"] for sense in best],
        color=["tab:blue" if sense["sense_key"] in chosen else "silver" for sense in best],
    )
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.set(xlim=(0, 1.1), xlabel="Chance of being one of the two meanings. The chosen pair is blue.")
    nearby = " ".join(text[max(meaning["start"] - 70, 0) : meaning["end"] + 20].split())
    figure.suptitle(nearby, parse_math=False, fontsize="medium")
    return figure


def _name(key: str, wordnet: Any) -> str:
    if key.endswith("%"):  # An idiom or a word that WordNet lacks.
        return key.rstrip("%").replace("_", " ")
    field = wordnet._lexnames[int(key.partition("%")[2].split(":")[1])]
    return key if field.isdigit() else f"{key} ({field})"


@torch.inference_mode()
def _word_vectors(name: str, uses: Sequence[tuple[list[str], int]]) -> torch.Tensor:
    encoder, processor = load_base_encoder(name), BasicBertProcessor(load_base_tokenizer(name))

    def run(batch: list[Any]) -> torch.Tensor:
        inputs = processor.collate_tokens([sentence.tokens for sentence, _ in batch])
        words = inputs.pop("word_mask")
        return pool_words(encoder(**inputs).last_hidden_state, words)[range(len(batch)), [one for _, one in batch]]

    prepared = [(processor.prepare(words), place) for words, place in uses]
    return torch.stack(map_batches(run, prepared, [sentence.size for sentence, _ in prepared]))
