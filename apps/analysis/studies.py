"""The two things that `tropes analyze` does with a study: bring it up to date, and write it out."""

import logging
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from tropes_apps.analysis.criteria import not_learned
from tropes_apps.analysis.request import Request
from tropes_apps.analysis.settings import Settings
from tropes_apps.launch import world_size
from tropes_apps.mistakes import printable
from tropes_apps.readers.sources import STDIN, TABLE_SUFFIXES, Source
from tropes_apps.study.catalog import name_key, select_documents
from tropes_apps.study.records import Filters
from tropes_apps.study.store import Study
from tropes_apps.writers.formats import Format, Layout
from tropes_apps.writers.whole_file import reserved, write_whole

if TYPE_CHECKING:
    from tropes_apps.study.adding import Added

logger = logging.getLogger(__name__)

_NAMED = 10


def update_study(path: Path, request: Request, settings: Settings, sources: list[Source]) -> int:
    """Make a study or bring it up to date, and return how many files and rows were left out."""
    is_new = not path.exists()
    with reserved(path), Study(path, create=bool(sources or request.text is not None)) as study:
        try:
            added = _analyse(study, request, settings, sources)
        finally:
            if is_new and not study.database.value("SELECT count(*) FROM texts"):
                study.close()
                path.unlink()
        if not path.exists():
            return len(added.problems)
        _report(study, added)
        if request.metadata:
            describe_documents(study, request.metadata)
    return len(added.problems)


def export_documents(request: Request, settings: Settings, layout: Layout, sources: list[Source]) -> int:
    """Write what only a study gives, by way of one that is not kept."""
    with TemporaryDirectory() as folder, Study(Path(folder, "documents.tropes"), create=True) as study:
        with reserved(request.output):
            _check_figures(request, sources)
            added = _analyse(study, request, settings, sources)
        if added.added:
            if request.metadata:
                describe_documents(study, request.metadata)
            write_study(study, request, settings, layout)
    if added.problems:
        logger.info("Left out %s file(s) or row(s), named above.", f"{len(added.problems):,}")
    return len(added.problems)


def _check_figures(request: Request, sources: list[Source]) -> None:
    """Refuse a mistyped chart or column now, since afterwards the whole analysis would be lost."""
    from tropes_apps.exports.export import check_export
    from tropes_apps.readers.documents import read_batches
    from tropes_apps.study.metadata_sheet import read_rows

    if request.output and request.chart:
        check_export(request.output, request.chart)
    if not (asked := [name for name in (request.by, request.over, *request.where) if name]):
        return
    columns = ["folder", "document", *(read_rows(request.metadata)[0].names if request.metadata else ())]
    for source in (one for one in sources if one.path.suffix.lower() in TABLE_SUFFIXES):
        for batch in read_batches([source], column=request.column, id_column=request.id_column):
            columns = list(dict.fromkeys([*columns, *(name for row in batch.documents for name in row.metadata)]))
    for name in (one.partition("=")[0] for one in asked):
        if name_key(name) not in map(name_key, columns):
            raise ValueError(f"The documents have no column {name!r}, only: {', '.join(columns)}. See --metadata.")


def agreed(settings: Settings) -> Settings:
    """Give every process the first one's settings, since that alone reads the study."""
    from torch import distributed

    shared = [settings]
    if world_size() > 1:
        distributed.broadcast_object_list(shared)
    return shared[0]


def _analyse(study: Study, request: Request, settings: Settings, sources: list[Source]) -> "Added":
    from tropes.text.document import Document
    from tropes_apps.analysis import shards
    from tropes_apps.analysis.annotator import Annotator
    from tropes_apps.analysis.progress import Progress
    from tropes_apps.analysis.provenance import inherit
    from tropes_apps.readers.batches import Batch
    from tropes_apps.readers.documents import read_batches
    from tropes_apps.study.adding import Update
    from tropes_apps.study.metadata_sheet import read_rows

    if request.metadata:
        read_rows(request.metadata)
    asked, settings = settings, inherit(study.provenance, settings, named=request.named)
    files = [(one, read_batches([one], column=request.column, id_column=request.id_column)) for one in sources]
    size = sum(source.size for source in sources)
    if request.text is not None:
        size = len(request.text)
        files = [(Source(STDIN), iter([Batch([Document(request.text, "text", "<text>")], [], size)]))]
    with shards.joined(), closing(Progress(size := max(size, 1))) as bar:

        def complain(problem: str) -> None:
            with bar.hidden():
                logger.error("Error: %s", problem)

        annotator = Annotator(agreed(settings), device=shards.own_device(request.device))
        if "metaphors" in settings.find:  # Now, since a study that is not kept would be analysed in vain.
            asked.check_domains(annotator.source_domains, annotator.target_domains, model="This model")
        update = Update(study, annotator, progress=lambda share: bar.show(share * size), complain=complain)
        added = update(files, size=size, paths=request.paths)
        shards.dismiss()
    return added


def _report(study: Study, added: "Added") -> None:
    sizes = [entry.word_count for entry in study.documents()]
    counts = {"new": added.added, "edited": added.changed, "unchanged": added.unchanged, "gone": added.removed}
    changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    lines = [
        f"Analysed {added.analysed:,} text(s). " + f"Documents: {changes}. " * bool(changes)
        + f"Left out {len(added.problems):,} file(s) or row(s), named above. " * bool(added.problems)
        + f"The study {study.path} has {len(sizes):,} document(s) and {sum(sizes):,} words."
    ]  # fmt: skip
    if added.unplaced:
        lines.append(
            f"{len(added.unplaced):,} decision(s) could not be placed, since their passage was edited or is gone. "
            "The study keeps them, and they count again if that text comes back:"
        )
        lines += _some([f"{one.decision.coder} on {one.word!r}: ...{one.context}..." for one in added.unplaced])
    logger.info("%s", printable("\n".join(lines)))


def describe_documents(study: Study, sheet: Path) -> None:
    """Read a sheet of metadata into a study, and name what did not match."""
    from tropes_apps.study.metadata_sheet import read_metadata

    found = read_metadata(study, sheet)
    lines = [f"{sheet} gave metadata to {found.documents:,} document(s). Columns: {', '.join(study.columns())}."]
    if found.unmatched:
        lines += [f"{len(found.unmatched):,} row(s) were not used:", *(f"  {one}" for one in found.unmatched)]
    if found.without:
        lines += [f"{len(found.without):,} document(s) have no row in it:", *_some(found.without)]
    logger.info("%s", printable("\n".join(lines)))


def _some(items: Sequence[str]) -> list[str]:
    return [f"  {item}" for item in items[:_NAMED]] + [f"  and {len(items) - _NAMED:,} more"] * (len(items) > _NAMED)


def write_study(study: Study, request: Request, settings: Settings, layout: Layout) -> None:
    """Write any output of a study, through the command's filters."""
    settings, filters = choose_view(study, request, settings)
    if ending := request.export or ".html" * (layout.format == Format.HTML):
        from tropes_apps.exports.export import export

        with _exported(request.output, ending) as path:
            export(study, path, filters, by=request.by, over=request.over, chart=request.chart)
    else:
        from tropes_apps.writers.from_study import write_documents

        write_documents(study, request.output, filters, layout=layout, settings=settings)
    coverage = study.coverage(filters)
    checked = f"{coverage.checked:,} of {coverage.words:,} words were checked, by {', '.join(coverage.by_coder)}."
    parts = {checked: coverage.checked, f"The results are in {request.output}": request.output}
    if message := " ".join(part for part, applies in parts.items() if applies):
        logger.info("%s", printable(message))


@contextmanager
def _exported(output: Path | None, ending: str) -> Iterator[Path]:
    """Name the file to export to. The report and the methods may go to any name, or to standard output."""
    if output and output.suffix.lower() == ending:
        yield output
        return
    with TemporaryDirectory() as folder:
        yield (draft := Path(folder, f"export{ending}"))
        with draft.open("rb") as file, write_whole(output) if output else nullcontext(sys.stdout.buffer) as target:
            shutil.copyfileobj(file, target)


def choose_view(study: Study, request: Request, settings: Settings) -> tuple[Settings, Filters]:
    """Turn the options into filters, or raise `ValueError` if the study does not hold what they ask for."""
    made, again = study.provenance, f"tropes analyze -o {quote(str(study.path))}"
    if next(study.documents(), None) is None:
        raise ValueError(f"{study.path} has no documents. If its analysis was stopped, run that again to finish it.")
    missing = [trope for trope in settings.find if trope not in made.find]
    if missing and ("find" in request.named or missing == list(settings.find)):
        raise ValueError(f"The study was not searched for {missing[0]}. Add them with: {again} --find {missing[0]}")
    if request.domains and settings.domains != made.domains:
        scheme = quote(str(request.domains))
        raise ValueError(f"The study has other domains. Assign these to it with: {again} --domains {scheme}")
    if settings.explain and made.explained is None:
        raise ValueError(f"The study has no explanations. Add them with: {again} --explain")
    find = tuple(trope for trope in settings.find if trope in made.find)
    if "puns" in find and settings.pun_threshold is not None and settings.pun_threshold < made.pun_threshold:
        raise ValueError(
            f"The study has only the puns from a score of {made.pun_threshold:g}. "
            f"Find more with: {again} --pun-threshold {settings.pun_threshold:g}"
        )
    if "metaphors" in find:
        _check_filters(study, settings)
    documents = select_documents(study, request.where) if request.where else None
    return replace(settings, find=find), Filters(**settings.criteria(), documents=documents)


def _check_filters(study: Study, settings: Settings) -> None:
    """Refuse a filter on what no word of a study has."""
    needs = {
        "--pos": ("pos", settings.pos),
        "--min-novelty": ("novelty", settings.min_novelty is not None),
        "--min-salience": ("salience", settings.min_salience is not None),
        "--striking": ("salience", settings.striking),
        "--kind": ("kind", settings.kind),
    }
    for option, (name, is_asked) in needs.items():
        columns = (getattr(words, name) for words in study.words())
        has_it = (~np.isnan(column) if column.dtype.kind == "f" else column for column in columns)
        if is_asked and not any(map(np.any, has_it)) and any(entry.word_count for entry in study.documents()):
            raise not_learned(option, "The study's model")
    if settings.domain or settings.target_domain:
        settings.check_domains(study.domains(), study.provenance.target_domains, model="The study's model")
