"""Writes a model card from a model's own results and its own answers."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import jinja2
import yaml

from tropes.core.bundled import bundled_names
from tropes.core.remote_code import STOCK_TASKS
from tropes.text.findings import Json
from tropes.text.language import language_name
from tropes.train.export.folder import requirements, template

_SUBTASKS = ("detection", "location", "interpretation")
_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


class Score(NamedTuple):
    """One row of a card's results."""

    dataset: str
    part: str
    label: str
    precision: float
    recall: float
    f1: float


class Share(NamedTuple):
    """One row of the results that are no precision and recall."""

    dataset: str
    label: str
    measure: str
    share: float
    items: int


class Twin(NamedTuple):
    """What a stock twin's card says of it: its class, and what its head was fitted on and how well."""

    architecture: str
    text: str
    words: int
    agreement: float


def facts_of(model_type: str) -> Json:
    """What `cards.yaml` says of a kind of model, such as its `examples` and the `packages` that it needs."""
    return _cards()["models"][model_type]


def with_metadata(metadata: Mapping[str, Any], body: str) -> str:
    """Put the header that the Hub reads before a README."""
    return f"---\n{yaml.safe_dump(dict(metadata), sort_keys=False, allow_unicode=True)}---\n\n{body}"


def write_card(
    model: Any,
    *,
    repo: str,
    results: Mapping[str, Any],
    answers: Sequence[Any],
    other: str | None = None,
    twin: Twin | None = None,
) -> str:
    """Return the README of a model's repo.

    Args:
        model: The model.
        repo: What its usage example loads: a Hub id, or the name of its folder.
        results: Its `results.json`.
        answers: Its pipeline's answer to each of its `examples`, or nothing if they could not be run.
        other: The Hub id of the model's stock twin or, on a twin's card, of the model.
        twin: Makes it the card of the model's stock twin, whose `results` and `answers` these then are.
    """
    config, task = model.config, model.pipeline_class.task_name
    explains = task.endswith("-interpretation")
    facts, scores = facts_of(config.model_type), list(_scores(results))
    shares = [
        Share(dataset, _cards()["datasets"].get(dataset, dataset), name, one["share"], one["items"])
        for dataset, entry in results.items()
        for name, one in (entry.get("shares", {}) if isinstance(entry, dict) else {}).items()
    ]
    encoders = [config.base_encoder, *(one["name"] for one in config.companions.values())]
    encoders = [name for name in dict.fromkeys(encoders) if name and _is_hub_id(name)]
    is_english = "en" in config.languages  # The examples are.
    datasets = [one.dataset for one in scores] + [one.dataset for one in shares]
    metadata = {
        "language": config.languages,
        "library_name": "transformers",
        "pipeline_tag": STOCK_TASKS[task],
        "license": "other",
        "license_name": "see-model-card",
        "license_link": "LICENSE",
        "base_model": config.base_encoder if config.base_encoder in encoders else None,
        "tags": facts["tags"],
        "widget": [_widget(*pair) for pair in zip(facts["examples"], answers, strict=False) if is_english],
        "model-index": _model_index(repo, task, scores),
    }
    training = results.get("training", {})
    data, start = training.get("data", ""), training.get("start_from")
    own_file = data if training.get("is_own_data", data not in _cards()["datasets"]) else ""
    # Trained afresh on a user's file, a pun model still draws on what is no corpus of puns.
    is_standard = bool(training) and (not own_file or start in bundled_names())
    corpora = facts["corpora"] + ["taught"] * bool(training.get("teacher")) if is_standard else facts["always"]
    if getattr(getattr(model, "facet_model", None), "facets", None):
        corpora = [*corpora, "lcc", "magpie", "written metaphors", "semeval"]
    body = _environment().get_template("model_card.md")
    values = facts | {
        "repo": repo,
        "task": task,
        "stock_task": STOCK_TASKS[task],
        "transformers": requirements(["transformers"]).strip(),
        "example": facts["examples"][0] if is_english or explains else "...",
        "answer": _shown(answers[0]) if answers and is_english else None,
        "languages": " and ".join(map(language_name, config.languages)),
        "untrained": [key for key in ("pos", "novelty") if not getattr(config, f"has_{key}", True)],
        "is_standard": is_standard,
        "has_twin": not explains,
        "other": other,
        "twin": twin,
        "threshold": getattr(config, "threshold", None),
        "passage_words": getattr(config, "passage_words", None),
        "scores": scores,
        "shares": shares,
        "notes": _notes([results[name] for name in dict.fromkeys(datasets)]),
        "training": training,
        "own_file": own_file,
        "start_from": start,
        "corpora": [_cards()["corpora"][name] for name in corpora],
        "encoders": encoders,
    }
    return with_metadata({key: value for key, value in metadata.items() if value}, body.render(values))


def _scores(results: Mapping[str, Any]) -> Iterator[Score]:
    for dataset, entry in results.items():
        # Others hold what is no score of these weights, such as the record of training or an ablation.
        if dataset not in _cards()["datasets"] and not (isinstance(entry, dict) and "dataset" in entry):
            continue
        parts = {"": entry} if "f1" in entry else {}
        parts |= {f"{name}, {kind}": one for name in _SUBTASKS for kind, one in entry.get(name, {}).items()}
        for part, one in parts.items():
            label = _cards()["datasets"].get(dataset, dataset) + (f": {part}" if part else "")
            label += f", {one['targets']:,} targets" if "targets" in one else ""
            yield Score(dataset, part, label, *(one[measure] for measure in _MEASURES))


def _model_index(repo: str, task: str, scores: Sequence[Score]) -> list[Json]:
    results = [
        {
            "task": {"type": STOCK_TASKS[task], "name": task},
            "dataset": {
                "type": re.sub(r"[^\w.-]+", "-", score.dataset, flags=re.ASCII).strip("-.") or "own",
                "name": score.label,
            }
            | ({"config": score.part.replace(", ", "-")} if score.part else {}),
            "metrics": [
                {"type": measure, "name": name, "value": round(getattr(score, measure), 6)}
                for measure, name in _MEASURES.items()
            ],
        }
        for score in scores
    ]
    return [{"name": repo.rpartition("/")[2], "results": results}] if results else []


def _notes(entries: Sequence[Mapping[str, Any]]) -> list[str]:
    notes = [entry["note"] for entry in entries if entry.get("note")]
    notes += [f"They cover {entry['folds']} of the task's ten folds." for entry in entries if "folds" in entry]
    notes += [f"Measured on {entry['hardware']}." for entry in entries if entry.get("hardware")]
    return list(dict.fromkeys(notes))


def _widget(example: Any, answer: Any) -> Json:
    """An example with its output, which the Hub shows even where no provider serves the model."""
    if isinstance(answer, dict) and "paraphrases" in answer:
        output = [(one["word"], one["score"]) for one in answer["paraphrases"]]
    elif isinstance(answer, dict):
        output = [(f"{sense['lemma']}: {sense['gloss']}", sense["score"]) for sense in answer["senses"]]
    else:
        output = [(f"{one['entity_group']}: {one['word'].strip()}", one["score"]) for one in answer]
    labels = [{"label": label, "score": round(score, 3)} for label, score in output]
    text = example if isinstance(example, str) else example["text"]
    return {"text": text} | ({"output": labels} if labels else {})


def _shown(answer: Any) -> str:
    if isinstance(answer, dict):
        shortened = {"candidates": ["..."], "paraphrases": [*answer.get("paraphrases", ())[:3], "..."]}
        answer = {key: shortened.get(key, value) for key, value in answer.items()}
    rounded = json.loads(json.dumps(answer), parse_float=lambda digits: round(float(digits), 3))
    return json.dumps(rounded, indent=2)


def _is_hub_id(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) is not None


def _plain(value: Any) -> str:
    """Keep a file's name or a note from being read as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|#&!])", r"\\\1", " ".join(str(value).split()))


@cache
def _cards() -> Json:
    return yaml.safe_load(template("cards.yaml"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(template), trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "plain": _plain,
        "percent": lambda share: f"{100 * share:.1f}",
        "quoted": lambda value: json.dumps(value, ensure_ascii=False),
    }
    return environment
