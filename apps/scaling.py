"""`python -m tropes_apps.scaling TEXT`: how `tropes analyze` grows with its corpus, and `--help`'s time."""

import os
import re
import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import typer

from tropes_apps.mistakes import explain_mistake

_GROWTH = 10
_DOCUMENT_WORDS = 1000
_HELP_RUNS = 7


class Cost(NamedTuple):
    """What one command took, from its start to its end."""

    seconds: float
    megabytes: float


def measure(*arguments: str | Path) -> Cost:
    """Run `tropes` in a process of its own, and return its time and peak resident memory."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "tropes_apps", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ValueError(f"tropes {arguments[0]} failed. {messages.decode(errors='replace')[-400:]}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def write_corpus(folder: Path, text: str, *, documents: int) -> Path:
    """Cut a text into files of 1,000 words, and start it again if it runs out."""
    words = cycle(re.findall(r"\S+\s+", text + "\n\n"))
    folder.mkdir()
    for number in range(documents):
        (folder / f"{number:06}.txt").write_text("".join(islice(words, _DOCUMENT_WORDS)), encoding="utf-8", newline="")
    return folder


def scaling(
    context: typer.Context,
    text: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A long text in UTF-8 to cut the corpus from.")
    ],
    documents: Annotated[int, typer.Option(min=1, help="Files of 1,000 words in the smaller corpus.")] = 5,
) -> None:
    """Measure time and peak memory on a corpus and on ten times as much. Other options are passed on."""
    # A child's peak starts from its parent's, so this process never imports torch.
    prose = text.read_text(encoding="utf-8-sig")
    if not prose.strip():
        raise ValueError(f"{text} is empty. Give a long English text.")
    answer = statistics.median(measure("--help").seconds for _ in range(_HELP_RUNS))
    typer.echo(f"tropes --help: {answer:.2f} s, the median of {_HELP_RUNS} runs")
    with TemporaryDirectory() as scratch:
        sizes = (documents, _GROWTH * documents)
        corpora = [write_corpus(Path(scratch, str(size)), prose, documents=size) for size in sizes]
        for suffix in ("jsonl", "csv"):
            small, large = (measure("analyze", corpus, "-o", f"{corpus}.{suffix}", *context.args) for corpus in corpora)
            for size, cost in zip(sizes, (small, large), strict=True):
                typer.echo(f"{suffix}, {size} files: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")
            typer.echo(
                f"{suffix}, growth: time x{large.seconds / small.seconds:.2f}, "
                f"memory x{large.megabytes / small.megabytes:.2f}"
            )


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(scaling)
    try:
        app(prog_name="python -m tropes_apps.scaling")
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {explain_mistake(error)}")
