"""`tropes analyze`."""

import logging
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tropes_apps.analysis.criteria import NARROWING, read_domains, read_kinds
from tropes_apps.analysis.request import Request, is_study_file, run_request
from tropes_apps.analysis.settings import Settings, read_find, read_pos
from tropes_apps.commands.filter_options import ContentWords, Domain, Kind, MinNovelty, MinSalience, Pos, TargetDomain
from tropes_apps.exports.chart_names import CHARTS
from tropes_apps.mistakes import printable
from tropes_apps.readers.sources import STDIN
from tropes_apps.writers.formats import Format, choose_layout

logger = logging.getLogger(__name__)

_BUILT_IN = "built-in"
_CLOSED_PIPE = 141  # As a shell reports a program that SIGPIPE ended.
_EXPORTED = (".xlsx", ".conll", ".conllu", ".xml", ".svg", ".png")
_OUTPUT_HELP = (
    "Write to this file: .tropes for a study, .html for a report, .xlsx or .csv for Excel, .jsonl, .conllu, "
    ".xml for TEI, .svg or .png for a chart."
)
_NOT_FOR_A_STUDY = (
    *(*NARROWING, "striking", "all_words", "density", "semicolons", "named_format"),
    *("where", "by", "over", "chart", "methods"),
)


def analyze(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        Argument(
            help="Files (TXT, MD, HTML, DOCX, ODT, RTF, PDF, EPUB, SRT, VTT, CSV, TSV, XLSX, JSONL), folders, "
            "- for standard input, or a study.",
            readable=False,
        ),
    ] = None,
    text: Annotated[str | None, Option(help="Analyse this text instead of files.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=_OUTPUT_HELP, readable=False),
    ] = None,
    named_format: Annotated[
        Format | None, Option("--format", case_sensitive=False, help="By default, as the ending of -o says.")
    ] = None,
    find: Annotated[str, Option(help="metaphors, puns or both.")] = "metaphors,puns",
    column: Annotated[str | None, Option(help="The column of a table that holds the texts. By default text.")] = None,
    id_column: Annotated[str | None, Option(help="The column that names them. By default id.")] = None,
    threshold: Annotated[
        float | None, Option(help="Keep metaphors from this score, 0 to 1. By default the model's own.")
    ] = None,
    pun_threshold: Annotated[float | None, Option(help="The same for puns.")] = None,
    pos: Pos = "",
    content_words: ContentWords = False,
    min_novelty: MinNovelty = None,
    min_salience: MinSalience = None,
    kind: Kind = None,
    domain: Domain = None,
    target_domain: TargetDomain = None,
    domains: Annotated[
        Path | None,
        Option(help="A table of your own source domains, each with a few example words.", readable=False),
    ] = None,
    striking: Annotated[
        int | None, Option(min=0, metavar="N", help="List each document's N most striking metaphors.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Give each metaphor its senses and paraphrases.")] = False,
    explain_limit: Annotated[
        int, Option(min=0, show_default="all", help="Explain only so many metaphors a document in full.")
    ] = Settings.explain_limit,
    all_words: Annotated[
        bool, Option("--all-words", help="Write a CSV row for every word, with a label to correct.")
    ] = False,
    density: Annotated[bool, Option("--density", help="Write a CSV row for every document, with its counts.")] = False,
    semicolons: Annotated[bool, Option("--semicolons", help="Write CSV with semicolons and decimal commas.")] = False,
    metadata: Annotated[
        Path | None, Option(help="A sheet with a row for each file, and columns such as year.", readable=False)
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep documents with this metadata. May be repeated.")
    ] = None,
    by: Annotated[str | None, Option(help="Group a workbook's or a chart's figures by folder, or a column.")] = None,
    over: Annotated[str | None, Option(help="Give their trend over this column, such as a date.")] = None,
    chart: Annotated[str | None, Option(help=f"One of: {', '.join(CHARTS)}.")] = None,
    methods: Annotated[bool, Option("--methods", help="Write a paragraph for a paper's methods.")] = False,
    resume: Annotated[
        bool, Option("--resume", help="Carry on where an interrupted run with the same -o stopped.")
    ] = False,
    model: Annotated[str, Option(help="The metaphor model: a bundled name, a folder or a Hub id.")] = Settings.model,
    sense_model: Annotated[str, Option(help="The model that explains metaphors.")] = Settings.sense_model,
    pun_model: Annotated[str, Option(help="The model that locates puns.")] = Settings.pun_model,
    gloss_model: Annotated[str, Option(help="The model that chooses their meanings.")] = Settings.gloss_model,
    wordnet: Annotated[str | None, Option(help="A folder that holds WordNet.")] = None,
    language: Annotated[
        str | None, Option(help="Take every document to be in this language, such as en, and leave none out.")
    ] = None,
    device: Annotated[str | None, Option(help="cpu, cuda, cuda:1 or mps. By default a GPU if there is one.")] = None,
    dtype: Annotated[str | None, Option(help="float32 runs plain torch instead of the tuned path.")] = None,
) -> None:
    """Find the metaphors and puns in English documents."""
    named = {name for name in context.params if getattr(context.get_parameter_source(name), "name", "") != "DEFAULT"}
    output = None if output == STDIN else output
    paths = _check_studies(paths or [], output, named)
    if bool(paths) == (text is not None) and (paths or not (output and is_study_file(output) and output.exists())):
        raise ValueError('Give files, a folder or - for standard input, or else --text "Prices soared."')
    wanted = read_find(find)
    settings = Settings(
        find=("metaphors",) if all_words and "metaphors" in wanted else wanted,
        threshold=threshold,
        pun_threshold=pun_threshold,
        pos=read_pos(pos),
        content_words=content_words,
        min_novelty=min_novelty,
        min_salience=min_salience,
        kind=read_kinds(kind),
        domain=read_domains(domain),
        target_domain=read_domains(target_domain),
        domains=_read_scheme(domains),
        striking=striking,
        explain=explain,
        explain_limit=explain_limit,
        all_words=all_words,
        model=model,
        sense_model=sense_model,
        pun_model=pun_model,
        gloss_model=gloss_model,
        wordnet=wordnet,
        dtype=dtype,
        language=language,
    )
    export = _choose_export(output, named)
    layout = choose_layout(settings, named_format, None if export else output, density=density, semicolons=semicolons)
    request = Request(
        paths, text, column, id_column, output, resume, device, metadata, where or (), by, over, chart, export, named
    )._replace(domains=domains)
    if resume and not (output and is_study_file(output)) and (request.fills_study or any(map(is_study_file, paths))):
        raise ValueError("--resume cannot carry on this output. A study, -o NAME.tropes, carries on by itself.")
    try:
        problems = run_request(request, settings, layout)
    except BrokenPipeError:
        raise typer.Exit(_CLOSED_PIPE) from None
    raise typer.Exit(1 if problems else 0)


def _read_scheme(path: Path | None) -> dict[str, list[str]] | None:
    """Read `--domains`, and say what was read, so that a slip in the table shows."""
    if path is None or str(path).lower() == _BUILT_IN:
        return None
    from tropes.metaphor.own_domains import load_scheme

    scheme = load_scheme(path)
    counts = ", ".join(f"{name} ({len(words)})" for name, words in scheme.items())
    logger.info("%s", printable(f"Your domains, with their numbers of examples: {counts}."))
    return scheme


def _option(name: str) -> str:
    return "--" + name.removeprefix("named_").replace("_", "-")


def _check_studies(paths: list[Path], output: Path | None, named: set[str]) -> list[Path]:
    """Refuse what does not go with a study, and return the paths without the one that is to be updated."""
    if output and is_study_file(output):
        if unfit := [name for name in _NOT_FOR_A_STUDY if name in named]:
            raise ValueError(
                f"A study keeps every word, so leave out {_option(unfit[0])}. "
                f"Give it when you write the study out: tropes analyze {output} {_option(unfit[0])} ..."
            )
        paths = [path for path in paths if not (is_study_file(path) and path.resolve() == output.resolve())]
        if others := list(filter(is_study_file, paths)):
            raise ValueError(f"{others[0]} is a study, and cannot be added to another. To have a copy, copy the file.")
    elif len(paths) > 1 and (studies := list(filter(is_study_file, paths))):
        raise ValueError(f"{studies[0]} is a study, so give it alone. To add documents to it, put it after -o.")
    return paths


def _choose_export(output: Path | None, named: set[str]) -> str | None:
    """Return the ending of an output that only a study gives, and refuse the options that do not go with it."""
    ending = output.suffix.lower() if output else ""
    export = ending if ending in _EXPORTED else None
    if "methods" in named:
        if ending not in ("", ".txt", ".md"):
            raise ValueError("--methods writes plain text. Leave out -o, or end the name in .txt.")
        export = ".txt"
    unfit = named.intersection(("striking", "all_words", "density", "semicolons", "named_format"))
    if export and unfit:
        what = "--methods" if "methods" in named else f"a {export} file"
        raise ValueError(f"{_option(min(unfit))} does not go with {what}. Leave it out, or try: -o results.csv")
    if "chart" in named and export not in (".svg", ".png"):
        raise ValueError("--chart chooses a picture. Try: -o chart.svg")
    if (unfit := named.intersection(("by", "over"))) and export not in (".xlsx", ".svg", ".png", ".txt"):
        raise ValueError(f"{_option(min(unfit))} is for a workbook, a chart or --methods. Try: -o results.xlsx")
    return export
