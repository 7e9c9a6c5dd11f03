"""Scores the pun models: on SemEval by their out-of-fold answers, and on a user's file by running them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tropes.eval.pun_metrics import PunDetection, PunInterpretation, PunLocation, score_answers
from tropes.eval.results_file import read_results
from tropes.eval.semeval import FOLDS, KINDS, gold_file, read_answers, write_answers

OUT_OF_FOLD = (
    "These are the out-of-fold answers of the model's recipe. The model itself was trained on every fold, "
    "so it is never scored on them."
)
_SUBTASKS = {"dann": ("detection", "location"), "pun-gloss": ("interpretation",)}

Answers = Mapping[str, Sequence[str]]
ByKind = dict[str, dict[str, float]]
"""A subtask's figures, for each kind of pun."""


def answer_file(folder: Path, subtask: str, kind: str) -> Path:
    """Where a results folder keeps one subtask's answers for one kind of pun."""
    return folder / f"{subtask}-{kind}.txt"


def save_answers(folder: Path, data: Path, subtask: str, answers: Answers) -> None:
    """Write answers for both kinds of pun in the task's own format, a file for each."""
    folder.mkdir(parents=True, exist_ok=True)
    for kind in KINDS:
        gold = read_answers(gold_file(data, subtask, kind))
        write_answers(answer_file(folder, subtask, kind), {key: answers[key] for key in gold if answers.get(key)})


def score_part(data: Path, subtask: str, answers: Answers, *, asked: Collection[str]) -> ByKind:
    """Score the answers to some of a subtask's items, for each kind of pun."""
    scores = {}
    for kind in KINDS:
        if gold := {key: one for key, one in read_answers(gold_file(data, subtask, kind)).items() if key in asked}:
            given = {key: answers[key] for key in gold if key in answers}
            scores[kind] = score_answers(subtask, given, gold) | {"texts": len(gold)}
    return scores


def rescore_answers(folder: Path, data: Path, *, model_type: str) -> dict[str, ByKind | str]:
    """Score a results folder's answer files against the task's keys. DANN's may be for some folds only."""
    folds = read_results(folder).get("semeval", {}).get("folds", FOLDS)
    is_partial = 0 < folds < FOLDS
    results: dict[str, ByKind | str] = {"note": OUT_OF_FOLD + f" They cover {folds} of the ten folds." * is_partial}
    for subtask in _SUBTASKS[model_type]:
        scores = results[subtask] = {}
        for kind in KINDS:
            gold = read_answers(gold_file(data, subtask, kind))
            if not (path := answer_file(folder, subtask, kind)).exists():
                raise FileNotFoundError(
                    f"This model has no out-of-fold answers ({path}), and its training rows would flatter it. "
                    "Train it with all ten folds, or score it on a file of your own with --data FILE."
                )
            answers = read_answers(path)
            if is_partial:  # DANN answers every text that it is asked.
                gold = {key: gold[key] for key in answers}
            scores[kind] = score_answers(subtask, answers, gold) | {"texts": len(gold)}
    return results


def evaluate_own_puns(pipeline: Any, path: Path) -> dict[str, ByKind]:
    """Run a pun pipeline on a user's labelled file, and score it by the task's measures."""
    from tropes.eval.labelled.puns import read_labelled_puns

    explains = pipeline.model_type == "pun-gloss"
    rows = read_labelled_puns(path, with_senses=explains, split="test")
    puns = [row for row in rows if row["end"]]
    if explains:
        meanings = pipeline([{key: row[key] for key in ("text", "start", "end")} for row in puns])
        answers = [[[sense["sense_key"]] for sense in meaning["senses"]] for meaning in meanings]
        scores = PunInterpretation().compute(predictions=answers, references=[row["senses"] for row in puns])
        return {"interpretation": {"all": scores | {"texts": len(puns)}}}
    found = [int(bool(findings)) for findings in pipeline([row["text"] for row in rows])]
    scores = PunDetection().compute(predictions=found, references=[int(bool(row["end"])) for row in rows])
    results = {"detection": {"all": scores | {"texts": len(rows)}}}
    if puns:
        best = [findings[0] for findings in pipeline([row["text"] for row in puns], assume_pun=True)]
        places = [
            "pun" if row["start"] <= one["start"] < row["end"] else "other" for row, one in zip(puns, best, strict=True)
        ]
        scores = PunLocation().compute(predictions=places, references=["pun"] * len(puns))
        results["location"] = {"all": scores | {"texts": len(puns)}}
    return results
