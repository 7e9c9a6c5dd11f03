"""The one place where a word's label, kind and domain are resolved. Every figure and export comes through it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tropes_apps.study.records import UNCHECKED, Choice, Decision, Filters, Verdict, Words
from tropes_apps.study.schema import KIND_NAMES, TAGS, UNIT_NAMES

Value = TypeVar("Value")

_IDIOM = UNIT_NAMES.index("idiom")


def resolve(decisions: tuple[Decision, ...]) -> Verdict:
    """Take the final decision, else the coders' where they agree. A label, kind and domain are each taken so."""
    final = [one for one in decisions if one.is_final]
    label = _agreed(one.label for one in final)
    if label is None:
        label = _agreed(one.label for one in decisions)
    if label is False:
        return Verdict(False, None, None, decisions)
    figurative = [one for one in decisions if one.label is not False]
    kind = _agreed(one.kind for one in final) or _agreed(one.kind for one in figurative)
    domain = _agreed(one.domain for one in final) or _agreed(one.domain for one in figurative)
    return Verdict(label, kind, domain, decisions, label is None and any(one.label is not None for one in decisions))


def _agreed(values: Iterable[Value | None]) -> Value | None:
    given = set(values) - {None}
    return given.pop() if len(given) == 1 else None


def is_marked(verdict: Verdict, score: float | None, threshold: float) -> bool:
    """Label one word: the coders' verdict, else the model's."""
    return score is not None and score >= threshold if verdict.label is None else verdict.label


def label_words(
    stored: Mapping[str, NDArray], verdicts: dict[int, Verdict], domains: Sequence[str], filters: Filters
) -> Words:
    """Label many words by the same rule, and filter them.

    Args:
        stored: The fields of `WORD` and `DETAIL`, and each word's `document` and `predicted` label.
        verdicts: By the words' indices.
        domains: The names that the stored numbers of domains stand for, from 1.
        filters: Their threshold has made `predicted`.
    """
    nothing = np.zeros_like(stored["predicted"])
    label, ruled, checked = nothing.copy(), nothing.copy(), nothing.copy()
    kind, domain = stored["model_kind"].copy(), stored["model_domain"].astype(np.uint32)
    numbers = {name: number for number, name in enumerate([None, *domains])}
    holding = verdicts | _within_units(stored, verdicts)
    decided = {index: one.label for index, one in holding.items() if one.label is not None}
    label[list(decided)], ruled[list(decided)] = list(decided.values()), True
    checked[[index for index, one in verdicts.items() if one.label is not None or one.is_disputed]] = True
    kinds = {index: KIND_NAMES.index(one.kind) for index, one in holding.items() if one.kind}
    named = {index: numbers.setdefault(one.domain, len(numbers)) for index, one in holding.items() if one.domain}
    kind[list(kinds)], domain[list(named)] = list(kinds.values()), list(named.values())
    words = Words(
        **stored,
        headword=np.where(stored["unit_kind"], stored["unit_lemma"], stored["lemma"]),
        kind=kind,
        domain=domain,
        label=label,
        ruled=ruled,
        eligible=nothing,
        marked=nothing,
        counted=nothing,
        checked=checked,
        verdicts=verdicts,
        domain_names=list(numbers),
    )
    return _filtered(words, filters)


def refilter(words: Words, filters: Filters) -> Words:
    """Apply filters to words that were read without any."""
    predicted = words.predicted if filters.threshold is None else words.score >= filters.threshold
    return _filtered(words._replace(predicted=predicted), filters)


def once_a_unit(words: Words, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Keep of some words those that count: each on its own, and of a unit its first content word among them."""
    members = np.flatnonzero(chosen & (words.unit_kind > 0))
    if not len(members):
        return chosen
    members = members[np.argsort(~words.has_content[members], kind="stable")]
    _, firsts = np.unique(words.document[members] << 32 | words.unit_start[members], return_index=True)
    counted = chosen.copy()
    counted[members] = False
    counted[members[firsts]] = True
    return counted


def over_its_unit(words: Words, choice: Choice) -> Iterator[Choice]:
    """Turn a choice on a unit of one document into one on each of its words. Yield nothing if it is on no unit.

    An idiom's function words, such as "the", are not made metaphors by it, unless the model marks them.
    """
    first, stop = words.start.searchsorted(np.array([choice.start, choice.end]).clip(0, 2**32 - 1).astype(np.uint32))
    is_for_all = choice.label is False or not (choice.label or choice.kind or choice.domain or choice.note)
    for at in range(first, stop) if choice.figure == "metaphor" else ():
        is_member = words.unit_kind[at] and (words.unit_start[at], words.unit_end[at]) == (choice.start, choice.end)
        if is_member and (is_for_all or words.unit_kind[at] != _IDIOM or words.has_content[at] or words.predicted[at]):
            yield choice._replace(start=int(words.start[at]), end=int(words.end[at]))


def _within_units(stored: Mapping[str, NDArray], verdicts: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """Return what holds for the words of the units in which coders have decided on any word.

    A kind or domain is the whole unit's. The model judges a phrasal verb or a compound as one, so where coders reject
    a content word of it and confirm none, the other words fall too.
    """
    decided = np.fromiter(verdicts, np.intp)
    if not len(decided := np.sort(decided[stored["unit_kind"][decided] > 0])):
        return {}
    members = np.flatnonzero(stored["unit_kind"] > 0)
    keys = stored["document"][members] << 32 | stored["unit_start"][members]
    touched = np.isin(keys, keys[members.searchsorted(decided)])
    units: dict[int, dict[int, Verdict]] = {}
    for key, index in zip(keys[touched].tolist(), members[touched].tolist(), strict=True):
        units.setdefault(key, {})[index] = verdicts.get(index, UNCHECKED)
    holding = {}
    for own in units.values():
        is_rejected = not any(one.label or one.is_disputed for one in own.values()) and any(
            one.label is False and stored["has_content"][index] and stored["unit_kind"][index] != _IDIOM
            for index, one in own.items()
        )
        kind, domain = _agreed(one.kind for one in own.values()), _agreed(one.domain for one in own.values())
        for index, one in own.items():
            holding[index] = Verdict(False if is_rejected else one.label, one.kind or kind, one.domain or domain)
    return holding


def _filtered(words: Words, filters: Filters) -> Words:
    eligible = np.full_like(words.predicted, "metaphors" in filters.find)
    for asked, names, numbers in (
        (filters.pos, TAGS, words.pos),
        (filters.kind, KIND_NAMES, words.kind),
        (filters.domain, words.domain_names, words.domain),
        (filters.target_domain, words.domain_names, words.target_domain),
    ):
        if asked:
            eligible &= np.array([name in asked for name in names]).take(numbers)
    if filters.content_words:
        eligible &= words.has_content
    for least, values in ((filters.min_novelty, words.novelty), (filters.min_salience, words.salience)):
        if least is not None:
            eligible &= values >= least
    label = (words.ruled & words.label) | (~words.ruled & words.predicted)
    marked = label & eligible
    return words._replace(label=label, eligible=eligible, marked=marked, counted=once_a_unit(words, marked))
