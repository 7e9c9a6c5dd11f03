"""Fits the weights by which users' own domains are assigned, and scores those in use on schemes that were held out.

Run it as `python -m tropes.train.studies.own_domains`. The words stand in no sentence, so the lexicon takes the place
of the model's reading, except for those that come with a domain.
"""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import yaml
from scipy.optimize import minimize

from tropes.files.schemes import as_scheme
from tropes.metaphor.own_domains import Lexicon, OwnDomains, Weights, WordVectors
from tropes.text.findings import DomainScore

_FLOORS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
_PENALTY = 0.01


class Trial(NamedTuple):
    """A scheme with the words that it does not list, and `gold`, `(words, domains)`: true where one belongs."""

    domains: OwnDomains
    words: list[str]
    senses: list[list[DomainScore]]
    gold: np.ndarray


class Scores(NamedTuple):
    """Of the assigned words the share that is right, of those that belong the share found, and of others that taken."""

    precision: float
    recall: float
    false_alarms: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def make_trial(
    scheme: Mapping[str, Sequence[list[str]]], topics: Mapping[str, str], lexicon: Lexicon, vectors: WordVectors
) -> Trial:
    """Prepare one scheme of `own_schemes.yaml`."""
    domains = OwnDomains(as_scheme({name: own[0] for name, own in scheme.items()}), lexicon, vectors)
    items = [(topic, *item.partition("@")[::2]) for topic, words in topics.items() for item in words.split()]
    items = [item for item in items if item[1] not in domains.listed]
    senses = [[DomainScore(sense, 1)] if sense and lexicon else domains.senses(word) for _, word, sense in items]
    gold = np.array([[topic in own[1] for own in scheme.values()] for topic, *_ in items])
    return Trial(domains, [word for _, word, _ in items], senses, gold)


def score(trials: Sequence[Trial], weights: Weights) -> Scores:
    """Assign the words of all the trials."""
    columns = []
    for domains, words, senses, gold in trials:
        domains.weights = weights
        chances = domains.chances(words, senses)
        fits = gold[range(len(words)), chances.argmax(axis=1)]
        columns.append([chances.max(axis=1) >= weights.floor, fits, gold.any(axis=1)])
    assigned, fits, belongs = np.concatenate(columns, axis=1)
    return Scores(fits[assigned].mean(), (fits & assigned)[belongs].mean(), assigned[~belongs].mean())


def fit(trials: Sequence[Trial]) -> Weights:
    """Fit both regressions, on each word's likeliest built-in domain, and choose the floor of best F1."""
    with_domain, words_alone = [], []
    for domains, words, senses, gold in trials:
        vectors = domains.vectors(words)
        words_alone.append((domains.likeness(vectors), gold))
        firsts = np.array([own[0].domain if own else "" for own in senses])
        for name in sorted(set(firsts) - {""}):
            with_domain.append((domains.evidence(vectors[firsts == name], name), gold[firsts == name]))
    fitted = [Weights(_regress(with_domain), _regress(words_alone), floor) for floor in _FLOORS]
    return max(fitted, key=lambda weights: score(trials, weights).f1)


def _regress(parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[float, ...]:
    features = np.concatenate([own.reshape(gold.size, -1) for own, gold in parts])
    features, labels = np.c_[features, np.ones(len(features))], np.concatenate([gold.ravel() for _, gold in parts])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ weights
        total = (np.logaddexp(0, logits) - labels * logits).sum() + _PENALTY * weights @ weights
        return total, features.T @ (1 / (1 + np.exp(-logits)) - labels) + 2 * _PENALTY * weights

    return tuple(minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x.round(1).tolist())


def main() -> None:
    examples = files("tropes.train") / "examples"
    checks = yaml.safe_load((examples / "own_schemes.yaml").read_text(encoding="utf-8"))
    lines = (line.split("\t") for line in (examples / "domain_words.tsv").read_text(encoding="utf-8").splitlines()[1:])
    lexicon, vectors = {lemma: names.split(",") for lemma, names in lines}, WordVectors()

    def trials(part: str, lexicon: Lexicon) -> list[Trial]:
        return [make_trial(scheme, checks["topics"], lexicon, vectors) for scheme in checks[part]]

    print("Fitted:", fit(trials("tuning", lexicon)), "\nIn use:", Weights())
    for name, own in (("with the lexicon", lexicon), ("by vectors alone", {})):
        found = score(trials("held_out", own), Weights())
        print(f"Held out, {name}:", ", ".join(f"{key} {value:.3f}" for key, value in found._asdict().items()))


if __name__ == "__main__":
    main()
