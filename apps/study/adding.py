"""Adds documents to a study, and analyses only the texts that its models have not seen."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from tropes.text.document import Document
from tropes_apps.analysis import shards
from tropes_apps.analysis.annotator import Annotator
from tropes_apps.analysis.provenance import describe, inherit
from tropes_apps.analysis.settings import Settings
from tropes_apps.readers.batches import Batch
from tropes_apps.readers.documents import read_batches
from tropes_apps.readers.sources import STDIN, TABLE_SUFFIXES, Source, find_sources
from tropes_apps.study.carrying import Unplaced, carry_over, unplaced
from tropes_apps.study.catalog import release_texts, tidy_metadata
from tropes_apps.study.matching import Changes, Seen, Survey, reconcile
from tropes_apps.study.records import Provenance
from tropes_apps.study.schema import storable
from tropes_apps.study.scores import digest, put_analysis, put_scores
from tropes_apps.study.store import Study
from tropes_apps.writers.whole_file import reserved

_BATCH_CHARACTERS = 30_000


class Added(NamedTuple):
    """What an update did, in documents.

    Attributes:
        problems: A sentence for each file or row that was left out.
        unplaced: The decisions that it left without a document.
        analysed: How many texts the models read.
    """

    added: int
    changed: int
    unchanged: int
    removed: int
    problems: list[str]
    unplaced: list[Unplaced]
    analysed: int


def add_documents(
    study: Study,
    paths: Sequence[Path],
    settings: Settings,
    *,
    progress: Callable[[float], None] = lambda share: None,
    device: str | None = None,
    column: str | None = None,
    id_column: str | None = None,
    root: Path | None = None,
) -> Added:
    """Bring a study up to date with files and folders. `progress` is told the share that is done.

    Settings that are left at their defaults are the study's own. With a `root`, under which all the paths lie,
    documents are named from there, replace those of the same name, and none is removed for lack of its file.
    """
    sources = find_sources(paths)
    update = Update(study, Annotator(inherit(study.provenance, settings), device=device), progress=progress)
    files = ((source, read_batches([source], column=column, id_column=id_column)) for source in sources)
    with reserved(study.path):
        return update(files, size=sum(source.size for source in sources), paths=paths, root=root)


class Update:
    """One run. Scores are saved as they come, so a stopped run is not repeated; the documents change at once.

    Coders may go on meanwhile, but the caller must have `reserved` the study against another update.
    """

    def __init__(
        self,
        study: Study,
        annotator: Annotator,
        *,
        progress: Callable[[float], None],
        complain: Callable[[str], None] = lambda problem: None,
    ) -> None:
        self.study, self.annotator = study, annotator
        self._progress, self._complain = progress, complain
        self._wanted = describe(annotator)
        self._problems: list[str] = []
        self._current: set[str] = set()
        self._total = self._done = 0.0
        self._analysed = 0

    def __call__(
        self,
        files: Iterable[tuple[Source, Iterable[Batch]]],
        *,
        size: float,
        paths: Sequence[Path],
        root: Path | None = None,
    ) -> Added:
        self._current = self._reusable()
        self._total = max(size, sum(characters for _, characters in self._stale()), 1)
        survey = Survey(root=_absolute(root)) if root else _survey([path for path in paths if path != STDIN])
        try:
            self._analyse(self._new(files, survey))
        except BaseException:
            if root:  # These files will be gone, so those that are done cannot wait for another run.
                survey.seen = [one for one in survey.seen if one.file in survey.whole]
                self._commit(survey)
            raise
        changes, left = self._commit(survey)
        self._analyse(self._stored())
        self._tidy_analyses()
        self._progress(1.0)
        return Added(*changes[:4], self._problems, left, self._analysed)

    def _commit(self, survey: Survey) -> tuple[Changes, list[Unplaced]]:
        study = self.study
        with study.changing():
            before = {one.decision.id for one in unplaced(study)}
            changes = reconcile(study, survey)
            carry_over(study, changes.lost, changes.fresh)
            unused = study.database.run("SELECT id FROM texts EXCEPT SELECT text FROM documents")
            release_texts(study, (number for (number,) in unused))
            return changes, [one for one in unplaced(study) if one.decision.id not in before]

    def _reusable(self) -> set[str]:
        """Return the digests of the texts that need no analysis."""
        fitting = {number for number, own in self.study.analyses().items() if _serves(own, self._wanted)}
        run = self.study.database.run
        lacking = {row[0] for row in run("SELECT text FROM puns WHERE meaning LIKE '%There is no WordNet%'")}
        if lacking and self.annotator.analyzer.wordnet_reader is None:
            lacking.clear()
        rows = run("SELECT id, digest, analysis FROM texts JOIN scores ON scores.text = id")
        return {key for number, key, analysis in rows if analysis in fitting and number not in lacking}

    def _stale(self) -> list[tuple[int, int]]:
        rows = self.study.database.run("SELECT id, digest, characters FROM texts JOIN scores ON scores.text = id")
        return [(number, characters) for number, key, characters in rows if key not in self._current]

    def _new(self, files: Iterable[tuple[Source, Iterable[Batch]]], survey: Survey) -> Iterator[Batch]:
        """Note all that is read in the survey, and yield what is to be analysed."""
        for source, batches in files:
            file = None if source.path == STDIN else _absolute(source.path)
            is_row, problems = source.path.suffix.lower() in TABLE_SUFFIXES, len(self._problems)
            for batch in batches:
                keys = {id(document): digest(document.text) for document in batch.documents}
                unknown = [document for document in batch.documents if not self._has(keys[id(document)])]
                accepted = self.annotator.without_foreign(batch._replace(documents=unknown))
                refused = set(map(id, unknown)) - set(map(id, accepted.documents))
                for problem in accepted.problems:
                    self._problems.append(problem)
                    self._complain(problem)
                to_do = []
                for one in (document for document in batch.documents if id(document) not in refused):
                    metadata = tidy_metadata(one.metadata)
                    survey.seen.append(Seen(file, storable(one.id), keys[id(one)], is_row, one.is_extracted, metadata))
                    if keys[id(one)] not in self._current:
                        self._current.add(keys[id(one)])
                        to_do.append(one)
                if to_do:
                    yield Batch(to_do, [], batch.size)
                else:
                    self._pass(batch.size)
            if file and len(self._problems) == problems:
                survey.whole.add(file)

    def _has(self, key: str) -> bool:
        return key in self._current or bool(self.study.database.value("SELECT 1 FROM texts WHERE digest = ?", key))

    def _stored(self) -> Iterator[Batch]:
        """Yield the study's own copies of the texts that another model analysed, and that were not read now."""
        documents, size = [], 0
        for number, characters in self._stale():
            documents.append(Document(self.study.database.value("SELECT text FROM texts WHERE id = ?", number) or ""))
            if (size := size + characters) >= _BATCH_CHARACTERS:
                yield Batch(documents, [], size)
                documents, size = [], 0
        if documents:
            yield Batch(documents, [], size)

    def _analyse(self, batches: Iterator[Batch]) -> None:
        for batch in shards.analyse(self.annotator, batches, self._advance):
            with self.study.changing():
                analysis = put_analysis(self.study, self._wanted)
                for document in batch.documents:
                    put_scores(self.study, document, analysis)
            self._analysed += len(batch.documents)
            self._pass(batch.size)

    def _tidy_analyses(self) -> None:
        """Drop those that no text has any more, and give the others the thresholds that were asked for."""
        with self.study.changing():
            self.study.database.run("DELETE FROM analyses WHERE id NOT IN (SELECT analysis FROM scores)")
            for number, own in self.study.analyses().items():
                wanted = replace(own, threshold=self._wanted.threshold, pun_threshold=self._wanted.pun_threshold)
                if own != wanted:
                    self.study.database.upgrade()
                    record = json.dumps(asdict(wanted))
                    self.study.database.run("UPDATE analyses SET provenance = ? WHERE id = ?", record, number)

    def _pass(self, size: float) -> None:
        self._done += size
        self._advance(0)

    def _advance(self, ahead: float) -> None:
        self._progress(min((self._done + ahead) / self._total, 1.0))


def _serves(stored: Provenance, wanted: Provenance) -> bool:
    """Whether an analysis has all that another would find. Puns and explanations are kept only from a threshold."""
    return (
        {role: model.identity for role, model in stored.models.items()}
        == {role: model.identity for role, model in wanted.models.items()}
        and stored.explained == wanted.explained
        and stored.domains == wanted.domains
        and ("puns" not in wanted.models or stored.pun_threshold <= wanted.pun_threshold)
        and (wanted.explained is None or stored.threshold <= wanted.threshold)
    )


def _survey(paths: Sequence[Path]) -> Survey:
    """A single file's folder is named only where that groups files: the user typed it, or the files lie in several."""
    folders = {_absolute(path) for path in paths if os.path.isdir(path)}  # noqa: PTH112
    files = [path for path in paths if _absolute(path) not in folders]
    parents = {_absolute(path.parent) for path in files}
    typed = {_absolute(path.parent) for path in files if not path.is_absolute() and path.parent.name not in ("", "..")}
    return Survey(folders=folders, nameable=(folders | (parents if len(parents) > 1 else typed)) - {Path.home()})


def _absolute(path: Path) -> Path:
    """Keep the names that the user sees: a link is not followed."""
    return Path(os.path.abspath(path))  # noqa: PTH100
