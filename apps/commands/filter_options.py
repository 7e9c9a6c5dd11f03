"""The options by which `tropes analyze` and `tropes compare` narrow the metaphors."""

from typing import Annotated

from typer import Option

Pos = Annotated[str, Option(help="Keep metaphors of these parts of speech, such as verb,noun.")]
ContentWords = Annotated[bool, Option("--content-words", help="Keep only nouns, verbs, adjectives and adverbs.")]
MinNovelty = Annotated[float | None, Option(help="Keep metaphors from this novelty: -1 is worn out, 1 is fresh.")]
MinSalience = Annotated[
    float | None, Option(help="Keep metaphors from this salience, 0 to 1. From 0.5 a reader would notice them.")
]
Kind = Annotated[list[str] | None, Option(help="Keep these kinds: indirect, direct or personification.")]
Domain = Annotated[list[str] | None, Option(help="Keep metaphors from these source domains, such as war,journey.")]
TargetDomain = Annotated[list[str] | None, Option(help="Keep metaphors about these target domains, such as economy.")]
