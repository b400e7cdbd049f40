"""What resolving a document gives."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from evtorch.corpus import Document, Head, Span


@dataclass(frozen=True, order=True)
class Mention:
    """``text`` is the characters ``[start, end)`` of the document's text.

    ``tokens`` and ``head`` are token positions.
    """

    start: int
    end: int
    text: str
    tokens: Span = field(repr=False)
    head: int = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "start": self.start, "end": self.end}


@dataclass(frozen=True)
class Why:
    """What features and small tree fragments add to a link's score, heaviest first."""

    features: dict[str, float]
    fragments: dict[str, float]


@dataclass(frozen=True)
class Link:
    """``score`` is above 0 where the model's own threshold would accept the link."""

    anaphor: Mention
    verb: Mention
    score: float
    runners_up: list[tuple[Mention, float]] = field(default_factory=list, repr=False)
    why: Why | None = field(default=None, repr=False)

    def explanation(self) -> list[str]:
        """The runners-up and the reasons as lines to read; none unless they were asked for."""
        if self.why is None:
            return []
        parts = {
            "runners-up": [(verb.text, score) for verb, score in self.runners_up],
            "features": list(self.why.features.items()),
            "fragments": list(self.why.fragments.items())[:3],
        }
        return [
            f"{title}: " + ", ".join(f"{name} {value:+.2f}" for name, value in items)
            for title, items in parts.items()
            if items
        ]

    def to_json(self) -> dict[str, Any]:
        value = {
            "anaphor": self.anaphor.to_json(),
            "verb": self.verb.to_json(),
            "score": self.score,
        }
        if self.why is not None:
            others = [{"verb": verb.to_json(), "score": score} for verb, score in self.runners_up]
            value |= {"runners_up": others, "why": asdict(self.why)}
        return value


@dataclass(frozen=True)
class Resolution:
    """One document's links, in the order of their anaphors. ``model`` names what made them."""

    name: str
    model: str
    text: str = field(repr=False)
    links: list[Link]
    document: Document = field(repr=False, compare=False)

    @property
    def chains(self) -> list[list[Mention]]:
        """Each event's verb and phrases, in the order of the text."""
        by_verb = defaultdict(list)
        for link in self.links:
            by_verb[link.verb].append(link.anaphor)
        return sorted(sorted([verb, *phrases]) for verb, phrases in by_verb.items())

    def to_json(self) -> dict[str, Any]:
        return {
            "doc": self.name,
            "model": self.model,
            "links": [link.to_json() for link in self.links],
            "chains": [[mention.to_json() for mention in chain] for chain in self.chains],
            "text": self.text,
        }

    def as_document(self) -> Document:
        """The parsed document, with the event chains in place of any that it had."""
        chains = self.chains
        tags = self.document.tags
        heads = {m.tokens: Head(m.head, tags[m.head]) for chain in chains for m in chain}
        return replace(self.document, chains=[[m.tokens for m in c] for c in chains], heads=heads)

    def _repr_html_(self) -> str:
        from evtorch.resolve import page

        return page.STYLE + page.section(self)
