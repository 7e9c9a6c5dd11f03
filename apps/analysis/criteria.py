"""The filters that a run and a study share. It is light, so that a wrong option is reported at once."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """Which words are marked. Each field is named as its option, and all after the thresholds narrow the metaphors.

    A `kind` is in small letters, and a `domain`, which is a source domain, and a `target_domain` are in capitals.
    """

    find: tuple[str, ...] = ("metaphors", "puns")
    threshold: float | None = None
    pun_threshold: float | None = None
    pos: tuple[str, ...] = ()
    content_words: bool = False
    min_novelty: float | None = None
    min_salience: float | None = None
    kind: tuple[str, ...] = ()
    domain: tuple[str, ...] = ()
    target_domain: tuple[str, ...] = ()

    def criteria(self) -> dict[str, Any]:
        """Return these fields as keyword arguments, without those of a subclass."""
        return {one.name: getattr(self, one.name) for one in fields(Criteria)}

    def narrowing(self) -> dict[str, Any]:
        """Return the filters that are set, other than `find` and the thresholds."""
        return {name: value for name in NARROWING if (value := getattr(self, name)) != getattr(Criteria, name)}

    def qualities(self) -> list[str]:
        """Say what a metaphor must have, as in "a salience of 0.5 or more"."""
        phrases = {
            f"a novelty of {self.min_novelty} or more": self.min_novelty is not None,
            f"a salience of {self.min_salience} or more": self.min_salience is not None,
            f"the kind {' or '.join(self.kind)}": bool(self.kind),
            f"the source domain {' or '.join(self.domain)}": bool(self.domain),
            f"the target domain {' or '.join(self.target_domain)}": bool(self.target_domain),
        }
        return [phrase for phrase, is_set in phrases.items() if is_set]

    def check_domains(self, sources: Collection[str], targets: Collection[str], *, model: str) -> None:
        """Raise `ValueError` unless the domains that are asked for are among those that there are.

        Args:
            sources: The source domains, in capitals.
            targets: The target domains, likewise.
            model: What to call the model in a message.
        """
        known = {"--domain": sources, "--target-domain": targets}
        for (option, names), asked in zip(known.items(), (self.domain, self.target_domain), strict=True):
            if asked and not names:
                raise not_learned(option, model)
            for name in (name for name in asked if name not in names):
                hint = "".join(f", but {other} does" for other in known if name in known[other])
                raise ValueError(f"{option} knows no {name[:60]!r}{hint}. Choose from: {', '.join(sorted(names))}.")


NARROWING = tuple(one.name for one in fields(Criteria) if one.name not in ("find", "threshold", "pun_threshold"))


def not_learned(option: str, model: str = "This model") -> ValueError:
    """Word the refusal of a filter that a model cannot serve."""
    return ValueError(f"{model} has not learned what {option} filters by. Leave that option out.")


def read_domains(options: Iterable[str] | None) -> tuple[str, ...]:
    """Read each `--domain` or `--target-domain`, whose names are parted by commas."""
    names = (" ".join(name.split()).upper() for option in options or () for name in option.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def read_kinds(options: Iterable[str] | None) -> tuple[str, ...]:
    """Read each `--kind`."""
    if not (names := " ".join(options or ()).lower().replace(",", " ").split()):
        return ()
    from tropes_apps.study.records import KINDS

    if unknown := [name for name in names if name not in KINDS]:
        raise ValueError(f"--kind knows no {unknown[0][:60]!r}. Choose from: {', '.join(KINDS)}.")
    return tuple(dict.fromkeys(names))
