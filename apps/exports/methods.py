"""The methods paragraph of a paper: what was analysed, how, by whom, and what to cite."""

from collections.abc import Iterator
from importlib.metadata import version

from tropes_apps.figures.checking import counted, describe_filters, listed
from tropes_apps.figures.contrasts import LEAST_COUNT
from tropes_apps.figures.estimate import describe_estimate
from tropes_apps.figures.images import RULE
from tropes_apps.figures.study_figures import Figures
from tropes_apps.figures.tally import STRETCHES
from tropes_apps.mistakes import printable
from tropes_apps.study.agreement import Kappa, agreement
from tropes_apps.study.records import Filters, Model, Provenance
from tropes_apps.study.store import Study

_BASICBERTS = ("basicbert", "basicbert-fast", "basicbert-large")
_REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini, Y., and Hochberg, Y. (1995). Controlling the false discovery rate: A "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society, Series B, 57(1), "
    "289–300.",
    "Do Dinh et al. 2018": "Do Dinh, E.-L., Wieland, H., and Gurevych, I. (2018). Weeding out conventionalized "
    "metaphors: A corpus of novel metaphor annotations. Proceedings of EMNLP 2018.",
    "Gries 2008": "Gries, S. T. (2008). Dispersions and adjusted frequencies in corpora. International Journal of "
    "Corpus Linguistics, 13(4), 403–437.",
    "Korn and Graubard 1998": "Korn, E. L., and Graubard, B. I. (1998). Confidence intervals for proportions with "
    "small expected number of positive counts estimated from survey data. Survey Methodology, 24(2), 193–201.",
    "Li et al. 2023": "Li, Y., Wang, S., Lin, C., and Guerin, F. (2023). Metaphor detection via explicit basic "
    "meanings modelling. Proceedings of ACL 2023 (Volume 2: Short Papers), 91–100.",
    "Liu et al. 2021": "Liu et al. (2021). A dual-attention neural network for pun location and using pun-gloss pairs "
    "for interpretation.",
    "Rao and Scott 1992": "Rao, J. N. K., and Scott, A. J. (1992). A simple method for the analysis of clustered "
    "binary data. Biometrics, 48(2), 577–585.",
    "Steen et al. 2010": "Steen, G. J., Dorst, A. G., Herrmann, J. B., Kaal, A. A., Krennmayr, T., and Pasma, T. "
    "(2010). A method for linguistic metaphor identification: From MIP to MIPVU. John Benjamins.",
}


def methods_text(figures: Figures) -> str:
    """Return the paragraph, and then the works that it cites."""
    paragraph = " ".join([*_analysis(figures), *_meanings(figures), *_coding(figures), *_statistics(figures)])
    cited = [reference for citation, reference in _REFERENCES.items() if citation in paragraph]
    return printable("\n\n".join(["Methods", paragraph, *["References"] * bool(cited), *cited])) + "\n"


def describe_marks(study: Study, filters: Filters) -> str:
    """Say, for the head of an annotated corpus, where its marks come from."""
    provenance, coverage = study.provenance.within(filters), study.coverage(filters)
    said = [f"Labelled by tropes with {listed([_named(model) for model in provenance.models.values()])}."]
    said += [describe_filters(filters, provenance.threshold)] * ("metaphors" in provenance.find)
    coders = f", by {listed(list(coverage.by_coder))}" if coverage.by_coder else ""
    return " ".join(
        [*said, f"{coverage.checked:,} of {coverage.words:,} words were checked{coders}; the rest are model-labelled."]
    )


def _named(model: Model) -> str:
    return f"{model.name} (digest {model.identity[:12]})"


def _analysis(figures: Figures) -> Iterator[str]:
    documents, words = len(figures.entries), sum(entry.word_count for entry in figures.entries)
    yield f"The corpus has {counted(documents, 'document')} and {counted(words, 'word')}."
    if (everything := sum(1 for _ in figures.study.documents())) > documents:
        yield f"It is a selection from a study of {everything:,} documents."
    yield "A word is a unit with a letter or a digit, and a contraction such as “don't” counts as two."
    earlier, latest = _analyses_in_use(figures)
    yield from _models(latest, figures.filters)
    for analysis in earlier:
        models = listed([_named(model) for model in analysis.models.values()])
        yield f"Some documents were analysed earlier, with {models} and {_software(analysis)}."
    if figures.filters.min_novelty is not None and (model := latest.models.get("metaphors")):
        source = ", learned from crowd ratings (Do Dinh et al. 2018)" * (model.name in _BASICBERTS)
        yield f"Novelty is the model's estimate from -1 (conventional) to 1 (novel){source}."


def _meanings(figures: Figures) -> Iterator[str]:
    given = figures.tally.from_model
    if figures.filters.min_salience is not None or "domain" in given:
        yield "Salience is the model's estimate of the chance that an untrained reader would call a word a metaphor."
    if "kind" in given:
        yield (
            "A phrasal verb, compound or figurative idiom is counted once, under its own lemma. A metaphor's kind "
            "(indirect, direct or personification) is model-labelled unless coders gave one."
        )
    if "domain" in given:
        sources, targets = figures.study.provenance.source_domains, figures.study.provenance.target_domains
        yield f"Source domains are model-labelled, from a list of {len(sources)}, unless coders gave one."
        if own := figures.study.provenance.domains:
            shown = (f"{name}: {', '.join(words[:5])}{', ...' * (len(words) > 5)}" for name, words in own.items())
            yield f"The list is the study's own, and words were assigned by likeness to examples ({'; '.join(shown)})."
        if "mapping" in given:
            yield f"Target domains are model-labelled, from a list of {len(targets)}, and a mapping is a pair of both."
        yield RULE


def _analyses_in_use(figures: Figures) -> tuple[list[Provenance], Provenance]:
    analyses, texts = figures.study.analyses(), {entry.text_id for entry in figures.entries}
    used = {number for text, number in figures.study.database.run("SELECT text, analysis FROM scores") if text in texts}
    *earlier, latest = [analyses[number].within(figures.filters) for number in sorted(used)] or [Provenance()]
    return earlier, latest


def _software(provenance: Provenance) -> str:
    libraries = ", ".join(f"{name} {number}" for name, number in provenance.versions.items() if name != "tropes")
    return f"tropes {provenance.versions.get('tropes', '')}".strip() + (f" ({libraries})" if libraries else "")


def _models(provenance: Provenance, filters: Filters) -> Iterator[str]:
    if model := provenance.models.get("metaphors"):
        origin = (
            ", which follows BasicBERT (Li et al. 2023) and learned from the VU Amsterdam Metaphor Corpus, annotated "
            "by MIPVU (Steen et al. 2010)"
        ) * (model.name in _BASICBERTS)
        yield f"Metaphors were identified with {_software(provenance)} and the model {_named(model)}{origin}."
        yield describe_filters(filters, provenance.threshold)
        yield "Lemmas and parts of speech are automatic."
    if model := provenance.models.get("puns"):
        origin = ", which follows DANN (Liu et al. 2021)," * (model.name == "dann")
        software = "" if "metaphors" in provenance.models else f"{_software(provenance)} and "
        threshold = max(provenance.pun_threshold, filters.pun_threshold or 0)  # A study has none below its own.
        yield f"Puns were located with {software}the model {_named(model)}{origin} from a score of {threshold:g}."


def _coding(figures: Figures) -> Iterator[str]:
    if not figures.checking.words:
        yield "The puns are model-labelled, except where a coder is named beside them."
        return
    yield figures.checking.sentence
    if not figures.checking.checked:
        return
    yield "A word's label is the final decision, else the coders' where they agree, else the model's."
    filters = figures.filters
    found = agreement(figures.study, filters)
    if filters.narrowing():
        yield "Agreement is measured on the words that pass the filters."
    for name, count in found.coders.items():
        sight = f"The coder “{name}” labelled {counted(count, 'word')}"
        seen = count - found.blind[name]
        sight += (
            f", {seen:,} of them with the model's labels in sight" if seen else " without sight of the model's labels"
        )
        yield sight + (f"; agreement with the model was {_kappa(one)}." if (one := found.with_model.get(name)) else ".")
    subjects = {"which words are metaphors": found.between, "kinds": found.kinds, "domains": found.domains}
    for subject, kappa in subjects.items():
        if kappa:
            yield f"Agreement between coders on {subject} ({counted(kappa.words, 'word')}) was {_kappa(kappa)}."
    if any(kappa and kappa.interval for kappa in (found.between, *found.with_model.values())):
        yield "Intervals of kappa come from the jackknife, with Student's t."
    if "domain" not in figures.tally.from_model and (coded := figures.tally.marks_with("domain")):
        yield f"Coders gave a domain to {counted(coded, 'metaphor')}, and figures on domains count only these."


def _kappa(found: Kappa) -> str:
    if found.kappa is None:
        return f"{found.observed:.0%} (kappa is undefined, as only one answer was given)"
    interval = ", 95% CI {:.2f} to {:.2f}".format(*found.interval) if found.interval else ""
    return f"{found.observed:.0%} ({found.method}'s κ = {found.kappa:.2f}{interval})"


def _statistics(figures: Figures) -> Iterator[str]:
    if not figures.groups:
        return
    alone = ", or one sentence where a group has one document" * any(row.documents == 1 for row in figures.groups)
    yield (
        "Density is metaphors per 1,000 words. Since words cluster in documents, variances come from the jackknife, "
        f"leaving out one document at a time{alone}; 95% intervals of densities are binomial at the effective "
        "sample size (Korn and Graubard 1998)."
    )
    yield describe_estimate(figures.filters, figures.study.provenance)
    parts = f"{STRETCHES} equal stretches of the text" if len(figures.entries) == 1 else "documents"
    yield f"Dispersion over {parts} is given as range and DP (Gries 2008)."
    if len(figures.groups) > 1:
        yield (
            f"The {len(figures.groups)} groups by {figures.by} were compared in pairs by t tests on those variances. "
            f"Keyness compares each group with the rest, for items marked at least {LEAST_COUNT} times: the effect "
            "size is the binary log ratio, and the test refers the log-likelihood G², divided by the larger of the two "
            "design effects (after Rao and Scott 1992), to the F distribution. In each table, p-values were adjusted "
            "for the false discovery rate (Benjamini and Hochberg 1995)."
        )
    if figures.trend:
        yield (
            f"The trend over {figures.axis} is the least-squares slope of the documents' densities, weighted by "
            "their words, with a jackknife t test."
        )
    if figures.checking.checked < figures.checking.words:
        yield "Intervals and tests allow for sampling, not for the model's errors."
    yield f"Figures were computed with tropes {version('tropes')} and SciPy {version('scipy')}."
