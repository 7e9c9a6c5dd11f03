"""Checks what `tropes analyze` is to read and write, and only then loads the models and starts a run."""

import gc
import logging
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from tropes_apps.analysis.settings import Settings
from tropes_apps.launch import rank
from tropes_apps.mistakes import printable
from tropes_apps.readers.sources import Source, find_sources
from tropes_apps.writers.formats import Format, Layout
from tropes_apps.writers.outputs import FileOutput, StreamOutput, check_output
from tropes_apps.writers.whole_file import is_stream, reserved

logger = logging.getLogger(__name__)


class Request(NamedTuple):
    """The options that say where documents come from and where their results go.

    Attributes:
        export: The ending of an output that only a study gives. That of `--methods` is `.txt`.
        named: The options that the user gave, as opposed to those left at their defaults.
    """

    paths: list[Path]
    text: str | None
    column: str | None
    id_column: str | None
    output: Path | None
    resume: bool
    device: str | None
    metadata: Path | None = None
    where: Sequence[str] = ()
    by: str | None = None
    over: str | None = None
    chart: str | None = None
    export: str | None = None
    named: Collection[str] = ()
    domains: Path | None = None

    @property
    def sheets(self) -> list[Source]:
        """The inputs that are no documents."""
        return [Source(path) for path in (self.metadata, self.domains) if path]

    @property
    def fills_study(self) -> bool:
        """Whether its documents go into a study, if only one that is not kept."""
        return bool(self.export or self.metadata or self.where or (self.output and is_study_file(self.output)))


def run_request(request: Request, settings: Settings, layout: Layout) -> int:
    """Analyse all that can be read, and return how many files and rows could not."""
    if any(map(is_study_file, request.paths)):
        if rank() == 0:
            _from_study(request, settings, layout)
        return 0
    if rank() > 0:
        _assist(request, settings)
        return 0
    sheets = {os.path.realpath(sheet.path) for sheet in request.sheets}
    sources = [source for source in find_sources(request.paths) if os.path.realpath(source.path) not in sheets]
    if request.paths and not sources:
        kind = "metadata" if request.metadata else "domains"
        raise ValueError(f"{request.sheets[0].path} is the sheet of {kind}. Give the documents too.")
    if sources and all(source.problem for source in sources):
        for source in sources:
            logger.error("Error: %s", printable(source.problem.replace("\n", " ")))
        return len(sources)
    if request.output:
        check_output(request.output, [*sources, *request.sheets])
    if request.fills_study:
        from tropes_apps.analysis.studies import export_documents, update_study

        if request.output and is_study_file(request.output):
            return update_study(request.output, request, settings, sources)
        return export_documents(request, settings, layout, sources)
    tally = _lead(request, settings, layout, sources)
    if tally["documents"] and (request.output or tally["problems"]):
        parts = {
            f"Analysed {tally['documents']:,} document(s)": True,
            f", {tally['resumed']:,} of them before the interruption": tally["resumed"],
            f". Left out {tally['problems']:,} file(s) or row(s), named above": tally["problems"],
            f". The results are in {printable(str(request.output))}": request.output,
        }
        logger.info("%s", "".join(part for part, applies in parts.items() if applies) + "." * (not request.output))
    return tally["problems"]


def is_study_file(path: Path) -> bool:
    """Whether a name ends as a study's does, and is no folder's."""
    return path.suffix.lower() == ".tropes" and not path.is_dir()


def stream_encoding(layout: Layout) -> str:
    """What a person reads is in the terminal's encoding, and all else in UTF-8."""
    return sys.stdout.encoding if layout.format == Format.TERMINAL and sys.stdout.isatty() else "utf-8"


def _from_study(request: Request, settings: Settings, layout: Layout) -> None:
    from tropes_apps.analysis.studies import describe_documents, write_study
    from tropes_apps.study.store import Study

    (path,) = request.paths
    with Study(path) as study:
        if request.output:
            check_output(request.output, [Source(path), *request.sheets])
        if unused := [name for name in ("model", "sense_model", "pun_model", "gloss_model") if name in request.named]:
            option = f"--{unused[0].replace('_', '-')}"
            again = f"tropes analyze -o {quote(str(path))} {option} NAME"
            logger.warning("%s", printable(f"A study is shown as it is, without {option}. To analyse it anew: {again}"))
        if request.metadata:
            describe_documents(study, request.metadata)
        if not request.metadata or not set(request.named) <= {"paths", "metadata"}:
            write_study(study, request, settings, layout)


def _open_output(
    request: Request, settings: Settings, layout: Layout, models: dict[str, str]
) -> FileOutput | StreamOutput:
    if request.output and not is_stream(request.output):
        return FileOutput(request.output, asdict(settings) | asdict(layout) | models, resume=request.resume)
    if request.resume:
        raise ValueError("--resume carries on a file. Name it with -o, as in the interrupted run.")
    return StreamOutput(request.output, encoding=stream_encoding(layout))


def _lead(request: Request, settings: Settings, layout: Layout, sources: list[Source]) -> Counter[str]:
    with reserved(request.output), _lasting_objects():
        from tropes.text.document import Document
        from tropes_apps.analysis import shards
        from tropes_apps.analysis.annotator import Annotator
        from tropes_apps.analysis.run import Run
        from tropes_apps.readers.batches import Batch
        from tropes_apps.readers.documents import read_batches

        annotator = Annotator(settings, device=shards.own_device(request.device))
    batches = read_batches(sources, column=request.column, id_column=request.id_column)
    size = sum(source.size for source in sources)
    if request.text is not None:
        size = len(request.text)
        batches = iter([Batch([Document(request.text, "text", "<text>")], [], size)])
    with shards.joined(), closing(_open_output(request, settings, layout, annotator.identities)) as output:
        files = [source.path for source in sources]
        identity = annotator.identities.get("model", "")
        renderer = layout.renderer(settings, identity=identity, paths=files, density_error=annotator.density_error)
        run = Run(annotator, renderer, output, size=size)
        run(batches)
        shards.dismiss()
    return run.tally


@contextmanager
def _lasting_objects() -> Iterator[None]:
    """Spare the garbage collector what is made here. Imports make a million objects that stay to the end."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _assist(request: Request, settings: Settings) -> None:
    from tropes_apps.analysis import shards
    from tropes_apps.analysis.annotator import Annotator
    from tropes_apps.analysis.studies import agreed

    with shards.joined(), suppress(ConnectionError):  # The first process says why it has stopped.
        own = agreed(settings) if request.fills_study else settings
        shards.work(Annotator(own, device=shards.own_device(request.device)))
