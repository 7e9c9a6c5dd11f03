"""Trains BasicBERT's facets one by one on its frozen encoder, so that no score changes."""

import copy
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from tropes.eval.metaphor_corpora import Row
from tropes.metaphor.facets import Facet, Facets
from tropes.text.findings import KINDS
from tropes.text.function_words import is_content_word
from tropes.train.engine.loop import processes
from tropes.train.metaphor.facet_inputs import Read, read_sentences
from tropes.train.metaphor.facet_labels import Labelled, read_domain_words, read_labelled
from tropes.train.metaphor.inventory import build_inventory
from tropes.train.metaphor.pun_gate import add_pun_labels, set_gate

logger = logging.getLogger(__name__)


class _Plan(NamedTuple):
    """A facet's hidden `width`, its `epochs`, and the share of the plain zeros that an epoch meets."""

    width: int
    epochs: int
    zeros: float = 1.0


_PLANS = {
    "salience": _Plan(64, 8, zeros=0.25),
    "kind": _Plan(32, 6),
    "signal": _Plan(16, 4, zeros=0.15),
    "particle": _Plan(16, 5, zeros=0.15),
    "idiom": _Plan(32, 6),
    "source": _Plan(160, 10),
    "target": _Plan(64, 4),
    "pun": _Plan(48, 8, zeros=0.3),
}
_WEIGHTS = {"lcc": 3.0, "lexicon": 0.5}
"""The weight of a corpus's label against 1. LCC has one a sentence, and the lexicon's know no context."""
_USES_A_LEMMA = 3
_BATCH, _RATE, _DECAY, _DROPOUT = 128, 1e-3, 0.3, 0.3


class Words(NamedTuple):
    """A facet's labelled words. `labels` are chances, `(words, 1)`, or else mark each class that is right."""

    inputs: Tensor
    labels: Tensor
    corpora: list[str]
    lemmas: list[str]


def add_facets(
    model: Any, data: Path, vua: tuple[list[Row], list[Row]], folder: Path, pun_gate: bool
) -> dict[str, float]:
    """Give a trained model its facets, and return the dev loss of each. `folder` keeps the encoder's answers."""
    config, lexicon = model.config, read_domain_words()
    parts = read_labelled(data, vua, passage_words=config.passage_words)
    if pun_gate:
        add_pun_labels(parts, data, passage_words=config.passage_words)
    names = {
        facet: sorted({name for one in parts[0] for label in one.labels[facet].values() for name in label} - {""})
        for facet in ("source", "target")
    }
    config.source_domains = sorted({*names["source"], *(name for own in lexicon.values() for name in own)})
    config.target_domains = names["target"]
    config.facet_widths = {name: plan.width for name, plan in _PLANS.items() if pun_gate or name != "pun"}
    model.facets = Facets(config)
    old = model.processor
    model.processor = type(old)(old.tokenizer, old.lexicon | {"domains": lexicon, "units": build_inventory(data)})
    model.processor.attaches_marks = old.attaches_marks

    runner = model.to(processes().device).eval().tuned()
    reads = [
        read_sentences(runner, [one.words for one in part], folder / name)
        for name, part in zip(("train", "dev"), parts, strict=True)
    ]
    classes = {"kind": KINDS, "source": config.source_domains, "target": [*config.target_domains, ""]}
    losses = {}
    for name, facet in model.facets.cpu().items():
        more = list(_from_lexicon(parts[0], reads[0], lexicon)) if name == "source" else []
        train = gather(name, [*zip(parts[0], reads[0], strict=True), *more], classes.get(name))
        dev = gather(name, list(zip(parts[1], reads[1], strict=True)), classes.get(name))
        losses[name] = fit_facet(facet, train, dev, _PLANS[name])
        logger.info("Facet %s: dev loss %.4f", name, losses[name])
        if name == "source":
            config.lexicon_weight = _best_lexicon_weight(model, dev)
        if name == "pun":
            set_gate(facet, list(zip(parts[1], reads[1], strict=True)))
    model.cpu()
    return losses


def gather(facet: str, sentences: Sequence[tuple[Labelled, Read]], classes: Sequence[str] | None) -> Words:
    """Collect the words that have a label for a facet."""
    words = [(one, read, *pair) for one, read in sentences for pair in one.labels[facet].items()]
    labels = [[name in label for name in classes] if classes else [label] for *_, label in words]
    return Words(
        torch.cat([read.inputs[list(one.labels[facet])] for one, read in sentences]),
        torch.tensor(labels, dtype=torch.float32).view(len(words), len(classes) if classes else 1),
        [one.corpus for one, *_ in words],
        [read.lemmas[place] for _, read, place, _ in words],
    )


def fit_facet(facet: Facet, train: Words, dev: Words, plan: _Plan) -> float:
    """Train a facet on standardised inputs, keep its best epoch, and return that epoch's dev loss."""
    sample = train.inputs[torch.randperm(len(train.inputs))[:10_000]].float()
    centre, spread = sample.mean(dim=0), sample.std(dim=0, correction=0).clamp(min=1e-2)
    weights, dev_weights = (torch.tensor([_WEIGHTS.get(name, 1.0) for name in one.corpora]) for one in (train, dev))
    # Most words are plainly no signal, say. A share of those stands for all, with the weight of all.
    is_plain = (train.labels.sum(dim=1) == 0) & (weights == 1) & (plan.zeros < 1)
    plain, others = is_plain.nonzero()[:, 0], (~is_plain).nonzero()[:, 0]
    weights[plain] /= plan.zeros
    count = len(others) + int(len(plain) * plan.zeros)
    optimizer = torch.optim.AdamW(facet.requires_grad_().parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=plan.epochs * -(-count // _BATCH))
    # Drawing a mask for every word would take longer than the rest of a step. The two verdicts are always kept.
    masks = F.pad(F.dropout(torch.ones(8 * _BATCH, len(centre) - 2), _DROPOUT), (0, 2), value=1) / spread
    dev_inputs, best = (dev.inputs - centre) / spread, (torch.inf, facet.state_dict())
    for _ in range(plan.epochs):
        chosen = torch.cat([others, plain[torch.randperm(len(plain))]])[:count]
        for batch in chosen[torch.randperm(count)].split(_BATCH):
            mask = masks[int(torch.randint(7 * _BATCH, ())) :][: len(batch)]
            logits = facet(train.inputs[batch].float().sub_(centre).mul_(mask))
            (_loss(logits, train.labels[batch]) * weights[batch]).mean().backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        with torch.no_grad():
            loss = float(_loss(facet(dev_inputs), dev.labels) @ dev_weights / dev_weights.sum().clamp(min=1))
        best = best if best[0] < loss else (loss, copy.deepcopy(facet.state_dict()))
    facet.requires_grad_(False).load_state_dict(best[1])
    facet.dense.weight /= spread
    facet.dense.bias.sub_(facet.dense.weight @ centre)
    return best[0]


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    if labels.shape[1] == 1:
        return F.binary_cross_entropy_with_logits(logits, labels, reduction="none")[:, 0]
    return logits.logsumexp(dim=1) - logits.masked_fill(labels == 0, -torch.inf).logsumexp(dim=1)


def _from_lexicon(
    sentences: Sequence[Labelled], reads: Sequence[Read], lexicon: dict[str, list[str]]
) -> Iterator[tuple[Labelled, Read]]:
    """Label a few uses of each listed lemma with all its domains, so that the head knows more than politics."""
    uses: Counter[str] = Counter()
    for one, read in zip(sentences, reads, strict=True):
        more = Labelled("lexicon", one.words)
        for place, lemma in enumerate(read.lemmas):
            if lemma in lexicon and uses[lemma] < _USES_A_LEMMA and is_content_word(one.words[place]):
                uses[lemma] += 1
                more.labels["source"][place] = lexicon[lemma]
        yield more, read


def _best_lexicon_weight(model: Any, dev: Words) -> float:
    logits = model.facets["source"](dev.inputs.float())
    priors = model.processor.domain_priors(dev.lemmas, model.config.source_domains)
    return max(range(6), key=lambda weight: dev.labels.gather(1, (logits + weight * priors).argmax(1, True)).sum())
