"""`python -m tropes_apps.study_scaling`: the workbench and the exports on a made-up study of a million words."""

import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from tropes_apps.scaling import measure

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_GROWTH = 4
_DOCUMENT_WORDS, _SENTENCE_WORDS, _VOCABULARY, _GROUPS = 2000, 20, 30_000, 4
_SOURCES, _TARGETS = 44, 24
_CHECKED_WORDS = 4  # In each document, by each of two coders.
_COMMANDS = {
    "compare --json": ("compare", "--by=folder", "--over=year", "--json"),
    ".xlsx": ("analyze", "--by=folder", "--over=year"),
    ".png": ("analyze", "--by=folder"),
    **dict.fromkeys((".conllu", ".xml", ".html", ".csv", ".jsonl"), ("analyze",)),
}


def make_study(path: Path, words: int, seed: int = 0) -> None:
    """Write a study without a model. Its words follow Zipf's law, and about one in eight is marked."""
    import numpy as np

    from tropes_apps.study.records import Choice, Model, Provenance
    from tropes_apps.study.schema import SPAN, TAGS, WORD
    from tropes_apps.study.store import Study

    random, letters = np.random.default_rng(seed), str.maketrans("0123456789", "etaoinshrd")
    spellings = [str(number).translate(letters) for number in range(_VOCABULARY)]
    chances = 1 / np.arange(1, _VOCABULARY + 1)
    ends_sentence = np.arange(1, _DOCUMENT_WORDS + 1) % _SENTENCE_WORDS == 0
    domains = [spelling.upper() for spelling in spellings[100 : 100 + _SOURCES + _TARGETS]]
    provenance = Provenance(
        models={"metaphors": Model("made-up", "0" * 16)},
        source_domains=domains[:_SOURCES],
        target_domains=domains[_SOURCES:],
        density_error=10.0,
    )
    with Study(path, create=True) as study, study.changing():
        insert, choices = study.database.insert, []
        analysis = insert("analyses", provenance=json.dumps(vars(provenance)))
        study.database.run_many("INSERT INTO spellings VALUES (?, ?)", list(enumerate(spellings, start=1)))
        study.database.run_many("INSERT INTO domains VALUES (?, ?)", list(enumerate(domains, start=1)))
        for number in range(max(words // _DOCUMENT_WORDS, 1)):
            drawn = random.choice(_VOCABULARY, _DOCUMENT_WORDS, p=chances / chances.sum())
            forms, packed = [spellings[one] for one in drawn], np.zeros(_DOCUMENT_WORDS, WORD)
            lengths = np.array(list(map(len, forms)))
            packed["end"] = np.cumsum(lengths + 1 + ends_sentence) - 1 - ends_sentence
            packed["start"], packed["sentence"] = packed["end"] - lengths, np.arange(_DOCUMENT_WORDS) // _SENTENCE_WORDS
            packed["form"] = packed["lemma"] = drawn + 1
            packed["score"], packed["novelty"] = random.random(len(drawn)) ** 5, random.uniform(-1, 1, len(drawn))
            packed["pos"], packed["has_content"] = 1 + drawn % (len(TAGS) - 1), drawn > 100
            stops, text = (
                packed["end"][ends_sentence],
                " ".join(f + "." * int(e) for f, e in zip(forms, ends_sentence, strict=True)),
            )
            text_id = insert("texts", digest=str(number), text=text)
            spans = {"sentences": packed["start"][::_SENTENCE_WORDS], "punctuation": stops}
            blobs = {name: np.array([*zip(own, stops + 1, strict=True)], SPAN).tobytes() for name, own in spans.items()}
            blobs["details"] = _details(packed, random).tobytes()
            insert("scores", text=text_id, analysis=analysis, characters=len(text), words=packed.tobytes(), **blobs)
            names = dict.fromkeys(("name", "source", "source_id"), f"{number}.txt")
            metadata = json.dumps({"folder": f"group {number % _GROUPS}", "year": str(1800 + number % 200)})
            document = insert("documents", text=text_id, collection="", is_extracted=False, metadata=metadata, **names)
            choices += [Choice(document, *span) for span in packed[["start", "end"]][:_CHECKED_WORDS].tolist()]
        for coder in ("coder-a", "coder-b"):
            study.decide(coder, [one._replace(label=bool(random.random() < 0.13)) for one in choices])


def _details(words: "NDArray[np.void]", random: "np.random.Generator") -> "NDArray[np.void]":
    """Give every word a salience and a kind, content words domains, and one word in 25 a unit."""
    import numpy as np

    from tropes_apps.study.schema import DETAIL

    details, has_content = np.zeros(len(words), DETAIL), words["has_content"]
    details["salience"], details["model_kind"] = random.random(len(words)) ** 4, random.integers(1, 4, len(words))
    details["model_domain"] = (1 + words["lemma"] % _SOURCES) * has_content
    details["target_domain"] = (1 + _SOURCES + random.integers(_TARGETS, size=len(words))) * has_content
    firsts, seconds = words[::50], words[1::50]
    for unit in (details[::50], details[1::50]):
        unit["unit_kind"], unit["unit_lemma"] = 1, firsts["lemma"]
        unit["unit_start"], unit["unit_end"] = firsts["start"], seconds["end"]
    return details


def study_scaling(
    words: Annotated[int, typer.Option(min=_GROWTH * _DOCUMENT_WORDS, help="In the larger study.")] = 1_000_000,
    keep: Annotated[Path | None, typer.Option(help="Only make the larger study, and save it under this name.")] = None,
    exports: Annotated[bool, typer.Option(help="Without them, only the workbench is timed.")] = True,
) -> None:
    """Measure each export's time and peak memory on a study and on a quarter of it, and then time the workbench."""
    if keep and keep.exists():
        raise typer.BadParameter(f"{keep} is there already.")
    with TemporaryDirectory() as scratch:
        studies = {size: Path(scratch, f"{size}.tropes") for size in (words // _GROWTH, words)}
        # A child's peak starts from its parent's, so this process stays small.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            list(pool.map(make_study, studies.values(), studies))
        if keep:
            shutil.copy(studies[words], keep)
            return
        for name, (command, *options) in _COMMANDS.items() if exports else ():
            peaks = []
            for size, study in studies.items():
                before = os.times()
                cost = measure(command, study, *options, *[f"-o{study.with_suffix(name)}"] if name[0] == "." else [])
                cpu = sum(os.times()[2:4]) - sum(before[2:4])
                typer.echo(
                    f"{name}, {size:,} words: {cost.seconds:.1f} s, {cpu:.1f} s of CPU, {cost.megabytes:,.0f} MB"
                )
                peaks.append(cost.megabytes)
            typer.echo(f"{name}, memory for {_GROWTH} times the words: x{peaks[1] / peaks[0]:.2f}")
        from tropes_apps.workbench.benchmark import time_workbench

        time_workbench(studies[words])


if __name__ == "__main__":
    typer.run(study_scaling)
