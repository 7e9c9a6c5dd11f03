"""`tropes evaluate`: picks the evaluation that suits a model and its data."""

from pathlib import Path

from tropes.core.loading import load_config, load_pipeline
from tropes.core.pipeline import Progress
from tropes.eval.labelled.agreement import evaluate_own_words
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.metaphor_corpora import READERS
from tropes.eval.results_file import results_folder
from tropes.eval.scoring.meanings import MEANING_CORPORA, evaluate_meanings
from tropes.eval.scoring.metaphors import evaluate_corpus
from tropes.eval.scoring.puns import evaluate_own_puns, rescore_answers
from tropes.eval.scoring.spans import SPAN_CORPORA, evaluate_spans
from tropes.text.findings import Json


def evaluate_model(
    model: str,
    *,
    data: Path,
    dataset: str | None = None,
    dtype: str | None = None,
    progress: Progress | None = None,
    by_sentence: bool = False,
) -> Json:
    """Score a model, and return its figures with the name of the `dataset`.

    Args:
        model: A bundled name, a folder or a Hub id.
        data: A folder of corpora, or your own labels: a file, a `datasets` folder or a Hub id.
        dataset: Which corpus of the folder. By default VUA20, MUNCH or SemEval, as suits the model.
        dtype: As for `pipeline`. By default the tuned path is scored.
        progress: Called with the share of the work that is done.
        by_sentence: Give a model that reads passages one sentence of the corpus at a time.
    """
    kind = load_config(model).model_type
    suitable = {"basicbert": [*READERS, *SPAN_CORPORA], "metaphor-senses": [*MEANING_CORPORA]}.get(kind, ["semeval"])
    dataset = (dataset or ("vua20" if kind == "basicbert" else suitable[0])).lower()
    if dataset not in suitable:
        raise ValueError(f"A {kind} model is scored on {', '.join(suitable)}, not on {dataset!r}.")
    if kind == "metaphor-senses":
        return {"dataset": dataset} | evaluate_meanings(model, dataset, data, dtype=dtype, progress=progress)
    if is_own_data(data):
        name = {"dataset": data.name if data.is_file() else f"{data.resolve().name} (own labels)"}
        if kind == "basicbert":
            return name | evaluate_own_words(model, data, dtype=dtype, progress=progress)
        return name | evaluate_own_puns(load_pipeline(model, kind, dtype=dtype), data)
    if kind != "basicbert":
        return {"dataset": dataset} | rescore_answers(results_folder(model), data, model_type=kind)
    pipeline = load_pipeline(model, kind, dtype=dtype)
    if dataset in SPAN_CORPORA:
        return {"dataset": dataset} | evaluate_spans(pipeline, dataset, data, progress=progress)
    return {"dataset": dataset} | evaluate_corpus(pipeline, dataset, data, progress=progress, by_sentence=by_sentence)
