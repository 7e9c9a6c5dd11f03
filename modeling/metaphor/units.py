"""Ties a passage's findings together: the words of a unit, and a direct metaphor to its signal."""

from collections.abc import Sequence
from statistics import fmean

from ..lexicon.phrases import Inventory, Proposal
from ..text.findings import UNIT_KINDS, Metaphor, Unit
from ..text.words import is_word
from .verdicts import Verdict

_IDIOM = UNIT_KINDS[2]
_IDIOM_SCORE = 0.5
"""The least score of a figurative idiom's content words. MIPVU judges them one by one, and marks most."""
_IDIOM_SALIENCE = 0.3
"""And their least salience: an idiom is a familiar image, even if none of its words is one."""
_LEAST_IDIOM, _LEAST_PARTICLE = -1.0, -0.5
"""The logits that confirm a unit. They were the best on dev data."""
_LONG_IDIOM, _LONG_IDIOM_PRIOR = 5, 0.75
"""The head judges word by word, and does not see that so many words seldom meet by chance."""
_SIGNAL_BEFORE, _SIGNAL_AFTER = 16, 2
_FAINT_SIGNAL = -2.0
"""A direct metaphor nearly always has a signal, so a lower logit than 0 will do beside one."""
_SENTENCE_ENDS = frozenset(".!?;")


def tie_units(verdicts: Sequence[Verdict], inventory: Inventory) -> None:
    """Give each word of a confirmed unit its `unit`. Of units that overlap, the longest wins."""
    found = [one.finding for one in verdicts]
    proposals = inventory.propose(*([getattr(one, key) for one in found] for key in ("word", "lemma", "pos")))
    for proposal in proposals:
        own = [found[index] for index in proposal.indices]
        if any(one.unit for one in own) or not _is_confirmed(proposal, verdicts):
            continue
        unit = Unit(proposal.kind, proposal.lemma, own[0].start, own[-1].end)
        if proposal.kind == _IDIOM:
            for one in [one for one in own if one.has_content] or [max(own, key=lambda one: one.score)]:
                one.score, one.salience = max(one.score, _IDIOM_SCORE), max(one.salience or 0, _IDIOM_SALIENCE)
        else:
            _judge_as_one(own)
        for one in own:
            one.unit = unit


def name_signals(verdicts: Sequence[Verdict]) -> None:
    """Give each direct metaphor the words that announce it, such as "as if"."""
    for place, (one, *_) in enumerate(verdicts):
        if one.kind != "direct":
            continue
        near = [*_within_sentence(verdicts, place, -_SIGNAL_BEFORE), *_within_sentence(verdicts, place, _SIGNAL_AFTER)]
        clear = [index for index in near if verdicts[index].signal > 0]
        first = last = clear[0] if clear else max(near, key=lambda index: verdicts[index].signal, default=None)
        if first is None or last is None or verdicts[first].signal < _FAINT_SIGNAL:
            continue
        while first - 1 in near and verdicts[first - 1].signal > 0:
            first -= 1
        while last + 1 in near and verdicts[last + 1].signal > 0:
            last += 1
        one.signal = " ".join(other.finding.word for other in verdicts[first : last + 1]).lower()


def _is_confirmed(proposal: Proposal, verdicts: Sequence[Verdict]) -> bool:
    if proposal.kind == _IDIOM:
        prior = _LONG_IDIOM_PRIOR * (len(proposal.indices) >= _LONG_IDIOM)
        return fmean(verdicts[index].idiom for index in proposal.indices) + prior > _LEAST_IDIOM
    return proposal.is_certain or verdicts[proposal.indices[-1]].particle > _LEAST_PARTICLE


def _judge_as_one(words: list[Metaphor]) -> None:
    """The words share the score of those with content, and the facets of the most salient."""
    bearers = [one for one in words if one.has_content] or words
    score, head = fmean(one.score for one in bearers), max(bearers, key=lambda one: one.salience or 0)
    for one in words:
        one.score, one.salience, one.kind = score, head.salience, head.kind
        one.source_domain, one.target_domain = head.source_domain, head.target_domain
        one.source_domains = head.source_domains


def _within_sentence(verdicts: Sequence[Verdict], place: int, reach: int) -> list[int]:
    """The places of the words within some reach, backwards if it is negative, the nearest first."""
    step, places = (1 if reach > 0 else -1), []
    for index in range(place + step, place + reach + step, step):
        if not 0 <= index < len(verdicts) or verdicts[index].finding.word in _SENTENCE_ENDS:
            break
        places += [index] * is_word(verdicts[index].finding.word)
    return places
