"""Says where each public corpus comes from and on what terms, and fetches what a folder lacks."""

import csv
import io
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from tropes.eval.semcor import find_semcor
from tropes.files.reading import find_corpus_file
from tropes.lexicon.download import MAX_BYTES, DownloadError, PinnedFile, nltk_folder, nltk_package, sha256
from tropes.lexicon.wordnet import WORDNET, find_wordnet

logger = logging.getLogger(__name__)

PINS = Path(__file__).with_name("sources.tsv")
SEMCOR = nltk_package("semcor", "126fa2e829ab63edd5b3fd9de45ef1d60d6880e01e25abc55b5ac7918a824655")
_VUAMC = "the VU Amsterdam Metaphor Corpus (Steen et al. 2010). NON-COMMERCIAL use only, under the BNC licence."
TERMS = {
    "vua18": f"Gao et al.'s (2018) split of {_VUAMC}",
    "vua20": f"Leong et al.'s (2018, 2020) split of {_VUAMC}",
    "novelty": "Ratings of VUA's metaphors (Do Dinh, Wieland and Gurevych 2018). CC BY 4.0.",
    "vuamc": f"Jaff's (2025) tables of the kinds and units in {_VUAMC}",
    "lcc": "LCC (Mohler et al. 2016), as split by Aghazadeh et al. (2022). NON-COMMERCIAL use only (CC BY-NC-SA).",
    "magpie": "MAGPIE (Haagsma, Bos and Nissim 2020). CC BY 4.0.",
    "moh-x": "MOH-X (Mohammad, Shutova and Turney 2016). No licence comes with the file: see its authors' terms.",
    "trofi": "TroFi (Birke and Sarkar 2006). No licence comes with the file: see its authors' terms.",
    "munch": "MUNCH (Tong et al. 2024). CC BY 4.0. Its sentences are VUA's, for NON-COMMERCIAL use only.",
    "chainnet": "ChainNet (Maudslay et al. 2024). Its repository states no licence: see its authors' terms.",
    "wsd": "The corrected all-words test set of Maru et al. (2022). NON-COMMERCIAL use only (CC BY-NC).",
    "concreteness": "Ratings by Brysbaert, Warriner and Kuperman (2014). No licence comes with the file.",
    "semeval": "SemEval-2017 task 7 (Miller, Hempelmann and Gurevych 2017). CC BY 4.0, in part NON-COMMERCIAL "
    "(CC BY-NC 4.0).",
    "semcor": "SemCor 3.0 (Princeton University; mapped by Rada Mihalcea). Princeton's permissive licence.",
    "wordnet": "WordNet 3.1 (Princeton University). Princeton's permissive licence.",
}
_PATIENCE_SECONDS = 30


def letters(data: bytes) -> str:
    """Digest a file's ASCII letters and digits, which copies share whatever their encoding, quotes and line ends."""
    return sha256(re.sub(rb"[^A-Za-z0-9]+", b"", data))


def annotations(data: bytes) -> str:
    """Digest a VUA18 file's ids, labels, tags and genres. Its copies differ in their two columns of words."""
    try:
        rows = list(csv.reader(io.StringIO(data.decode("latin-1"), newline="")))
    except csv.Error:
        return ""
    return letters("".join(cell for row in rows for cell in row[:2] + row[3:5] + row[6:]).encode("latin-1"))


def length(data: bytes) -> str:
    """Count a file's bytes, for one whose digest is not known."""
    return str(len(data.removeprefix(b"\xef\xbb\xbf")))


def pinned_files(corpus: str) -> list[PinnedFile]:
    """List the files of a corpus that belong in a data folder."""
    measures = {measure.__name__: measure for measure in (letters, annotations, length)}
    return [
        PinnedFile(
            pin["repository"], pin["commit"], pin["path"], pin["expected"], measures[pin["measure"]], pin["saved_as"]
        )
        for pin in csv.DictReader(PINS.read_text(encoding="utf-8").splitlines(), delimiter="\t")
        if pin["corpus"] == corpus
    ]


def choose_corpora(names: Sequence[str]) -> list[str]:
    """Return the named keys of `TERMS`, or all of them if none is named."""
    wanted = [name.lower().replace("vua-verb", "vua20") for name in names]
    if unknown := [name for name in wanted if name not in TERMS]:
        raise ValueError(f"There is no corpus {unknown[0]!r}. Choose among {', '.join(TERMS)}.")
    return [name for name in TERMS if name in wanted or not wanted]


def fetch_corpora(data: Path, names: Sequence[str] = ()) -> None:
    """Fetch the files that a data folder lacks, and SemCor and WordNet into NLTK's data if it lacks those.

    No file in the folder is ever replaced, so a run that was cut short is simply run again.

    Raises:
        DownloadError: A file cannot be fetched. Those before it are kept.
        ValueError: The folder holds a file of a corpus's name with other contents. All the others were fetched.
    """
    corpora = choose_corpora(names)
    data.mkdir(parents=True, exist_ok=True)
    differing = []
    for corpus in corpora:
        folder = {"novelty": "vua20"}.get(corpus, corpus)
        for file in pinned_files(corpus):
            if not (path := find_pinned(data, file, folder)):
                _fetch(file, data / folder)
            elif not path.is_file() or path.stat().st_size > MAX_BYTES or not file.matches(path.read_bytes()):
                differing.append(str(path))
    for corpus, file, find in (("semcor", SEMCOR, find_semcor), ("wordnet", WORDNET, find_wordnet)):
        if corpus in corpora and not find():
            _fetch(file, nltk_folder())
    if differing:
        raise ValueError(
            f"These differ from the published files, and were left as they are: {', '.join(differing)}. "
            "Training and evaluation will read them. Move them out of the folder to get the published ones."
        )


def find_pinned(data: Path, file: PinnedFile, corpus: str) -> Path | None:
    """Look for a file wherever the readers would: a new copy beside the user's own would hide that."""
    if not file.saved_as:
        return find_corpus_file(data, file.name, corpus=corpus)
    return path if (path := data / corpus / file.saved_as).exists() else None


def _fetch(file: PinnedFile, folder: Path) -> None:
    logger.info("Fetching %s", folder / (file.saved_as or file.name))
    try:
        file.download(folder, seconds=_PATIENCE_SECONDS)
    except DownloadError as error:
        raise DownloadError(f"{error} Run the command again to go on from this file.") from error
