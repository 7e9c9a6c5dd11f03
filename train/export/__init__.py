"""`tropes export`: turns any of our models into a self-contained Hub repo."""

import logging
import shutil
from pathlib import Path
from typing import Any

from tropes.core.hub_files import quiet_loading
from tropes.core.loading import load_config, load_pipeline
from tropes.eval.results_file import results_folder, save_results
from tropes.lexicon.wordnet import WordNetNotFoundError
from tropes.train.export.card import facts_of, write_card
from tropes.train.export.folder import exporting, licence, requirements, template
from tropes.train.export.record import own_results

logger = logging.getLogger(__name__)

# Without bounds: an endpoint installs the file over its own libraries, and its toolkit breaks if these three change.
_UNBOUNDED = "torch\ntransformers\nhuggingface_hub\n"
_PACKAGES = ("numpy", "regex", "safetensors")


def export_model(
    model: str | Path,
    folder: str | Path,
    *,
    repo_id: str | None = None,
    wordnet: str | Path | None = None,
    twin: str | None = None,
) -> None:
    """Write merged weights, the processor, the code, a model card and an endpoint's handler to a folder.

    Args:
        model: A bundled name, a folder or a Hub id.
        folder: A new or empty folder, or one that holds an earlier export.
        repo_id: Where on the Hub it will be, for the card's usage example.
        wordnet: A folder that holds WordNet, for the examples on the card of a model that gives senses.
        twin: Where on the Hub its stock twin is, for the card to link to.
    """
    folder, kind = Path(folder), load_config(model).model_type
    results = own_results(model)
    with exporting(folder) as staged:
        options: dict[str, Any] = {"wordnet": wordnet} if wordnet and kind in ("metaphor-senses", "pun-gloss") else {}
        pipeline = load_pipeline(model, kind, dtype="float32", device="cpu", **options)
        with quiet_loading():
            pipeline.save_pretrained(staged)
        try:
            answers = pipeline(facts_of(kind)["examples"])
        except WordNetNotFoundError as error:
            if wordnet:
                raise
            logger.warning("The card's examples have no answers. %s", error)
            answers = []
        repo = repo_id or folder.resolve().name
        texts = {
            "README.md": write_card(pipeline.model, repo=repo, results=results, answers=answers, other=twin),
            "LICENSE": licence(),
            "handler.py": template("handler.py"),
            "requirements.txt": _UNBOUNDED + requirements([*_PACKAGES, *facts_of(kind)["packages"]]),
        }
        for name, text in texts.items():
            (staged / name).write_text(text, encoding="utf-8")
        if results:
            save_results(staged / "results", **results)
            for answer_file in results_folder(model).glob("*graphic.txt"):
                shutil.copyfile(answer_file, staged / "results" / answer_file.name)
