"""Learns from the written puns how much each cue says about a hidden word. No corpus text has a part in it."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from tqdm.auto import tqdm

from tropes.lexicon.inflection import stem
from tropes.pun_senses.evidence import EvidenceReader
from tropes.pun_senses.hidden_words import Cues
from tropes.pun_senses.processing import pun_context
from tropes.pun_text import read_units
from tropes.text.function_words import is_content_word
from tropes.train.written import WrittenPun

_SHARE_WITHOUT = 0.45
"""How many of the words that the explainer is asked about hide no other."""
_DECAY = 1e-3


class Hearing(NamedTuple):
    """The cues to each reading of a word, and which readings are right."""

    cues: dict[str, Cues]
    right: list[str]


def hidden_among(pun: WrittenPun, words: Iterable[str]) -> list[str]:
    """Return the words that are the one that a pun hides, in any inflection. A blend spells out its other word."""
    written = pun.text[pun.start : pun.end].lower()
    hidden = [word for word in pun.hidden if word not in written] or pun.hidden
    wanted = {tuple(map(stem, word.split())) for word in hidden}
    return [word for word in words if tuple(map(stem, word.lower().split())) in wanted]


@torch.no_grad()
def gather_hearings(reader: EvidenceReader, puns: Sequence[WrittenPun], *, count: int) -> list[Hearing]:
    """Listen to so many puns on sound, to a third as many on meaning, and to a word of some look-alikes."""
    rng = random.Random(0)
    puns = rng.sample(list(puns), len(puns))
    cases = [one for one in puns if one.hidden][:count] + [one for one in puns if not one.hidden][: count // 3]
    for one in puns[: count // 10]:
        if words := [unit for unit in read_units(one.look_alike) if is_content_word(unit.key)]:
            cases.append(WrittenPun(one.look_alike, *rng.choice(words)[1:], one.look_alike, ()))
    hearings = []
    for pun in tqdm(cases, desc="hidden words", mininterval=5):
        if context := pun_context(pun.text, pun.start, pun.end):
            cues = reader.listen(*context).cues()
            hearings.append(Hearing(cues, hidden_among(pun, cues) if pun.hidden else [""]))
    return hearings


def fit_weights(hearings: Sequence[Hearing]) -> dict[str, float]:
    """Fit a softmax over each word's readings. Any right one will do, and a word without one teaches nothing."""
    hearings = [one for one in hearings if one.right]
    names = sorted({name for one in hearings for cues in one.cues.values() for name in cues})

    def padded(rows: Iterable[Sequence[object]]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

    values = padded([[float(cues.get(name, 0)) for name in names] for cues in one.cues.values()] for one in hearings)
    is_real = padded([True] * len(one.cues) for one in hearings)
    is_right = padded([word in one.right for word in one.cues] for one in hearings)
    hides = ~is_right[:, 0]
    shares = torch.where(hides, (1 - _SHARE_WITHOUT) / hides.sum(), _SHARE_WITHOUT / (~hides).sum())
    weights = torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        chances = (values @ weights).masked_fill(~is_real, -1e4).log_softmax(dim=1)
        total = _DECAY * weights.square().sum() - shares @ chances.masked_fill(~is_right, -1e4).logsumexp(dim=1)
        total.backward()
        return total

    optimizer.step(loss)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}
