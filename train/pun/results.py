"""Turns the parts of DANN's cross-validation into answer files and figures."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tropes.eval.scoring.puns import save_answers, score_part
from tropes.eval.semeval import Row, read_semeval
from tropes.train.engine.calibration import best_threshold
from tropes.train.engine.cross_validation import Part, count_folds
from tropes.train.pun.scoring import FalsePuns

_PAPER_TABLE_4 = ("hom_53", "hom_112", "hom_137")


class LocationPart(Part, total=False):
    """A model's score and word for each test text, and its scores for their near misses, by the text's id.

    `written_word` lists the texts whose pun word a model-written pun has too. `threshold` was set on dev prose.
    """

    answers: dict[str, tuple[float, str]]
    near_misses: dict[str, float]
    written_word: list[str]
    threshold: float
    prose: FalsePuns


class _Fold(NamedTuple):
    scores: dict[str, float]
    near_misses: list[float]
    threshold: float


def write_results(
    output: Path, data: Path, usual: Sequence[LocationPart], unseen: Sequence[LocationPart], final: LocationPart
) -> dict[str, object]:
    """Write the out-of-fold answers to `results` in the run's folder, and return their figures."""
    rows = {row["id"]: row for row in read_semeval(data)["detection"]}
    results: dict[str, object] = {}
    if folds := [fold for part in usual for fold in _each_fold(part, rows)]:
        called = {key: [str(int(score >= fold.threshold))] for fold in folds for key, score in fold.scores.items()}
        located = located_words(usual)
        for subtask, given in (("detection", called), ("location", located)):
            results[subtask] = score_part(data, subtask, given, asked=given)
            save_answers(output / "results", data, subtask, given)
        shipped = [fold._replace(threshold=part["threshold"]) for part in usual for fold in _each_fold(part, rows)]
        results["at_shipped_rule"] = _shares_called(shipped, rows)
        results["at_best_threshold"] = _shares_called(folds, rows)
        results["paper_table_4"] = {
            key: {"found": row["words"][row["word_ids"].index(located[key][0])], "gold": row["words"][row["pun_index"]]}
            for key in _PAPER_TABLE_4
            if key in located and (row := rows[key])
        }
    if unseen:
        located = located_words(unseen)
        never_seen = located.keys() - {key for part in unseen for key in part["written_word"]}
        results["unseen_pun_words"] = {
            "folds": count_folds(unseen),
            "location": score_part(data, "location", located, asked=located),
            "location_outside_written_puns": score_part(data, "location", located, asked=never_seen),
        }
    sentences, found = final["prose"]["sentences"], sum(one >= final["threshold"] for one in final["prose"]["scores"])
    results["shipped_model"] = {
        "threshold": final["threshold"],
        "prose_sentences": sentences,
        "false_puns_per_100_sentences": 100 * found / max(sentences, 1),
    }
    return results


def located_words(parts: Sequence[LocationPart]) -> dict[str, list[str]]:
    """The parts' answers to the location subtask."""
    return {key: [word] for part in parts for key, (_, word) in part["answers"].items()}


def _each_fold(part: LocationPart, rows: Mapping[str, Row]) -> Iterator[_Fold]:
    """Divide a model's answers between its two folds, and give each the threshold that is best on the other."""
    for number in part["folds"]:
        own = {key: score for key, (score, _) in part["answers"].items() if rows[key]["fold"] == number}
        dev = [(score, rows[key]["has_pun"]) for key, (score, _) in part["answers"].items() if key not in own]
        near_misses = [score for key, score in part["near_misses"].items() if key in own]
        yield _Fold(own, near_misses, best_threshold(*zip(*dev, strict=True))[0])


def _shares_called(folds: Sequence[_Fold], rows: Mapping[str, Row]) -> dict[str, float | None]:
    """The share of each kind of test text that is called a pun."""
    texts = [(rows[key]["has_pun"], score >= fold.threshold) for fold in folds for key, score in fold.scores.items()]
    called: dict[str, Sequence[float]] = {
        "puns_found": [is_called for has_pun, is_called in texts if has_pun],
        "non_puns_called_puns": [is_called for has_pun, is_called in texts if not has_pun],
        "near_misses_called_puns": [score >= fold.threshold for fold in folds for score in fold.near_misses],
        "mean_threshold": [fold.threshold for fold in folds],
    }
    return {key: fmean(values) if values else None for key, values in called.items()}
