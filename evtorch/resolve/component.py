"""``nlp.add_pipe("evtorch")``. spaCy imports this at start-up, so the resolver loads later."""

from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from evtorch.errors import EvtorchError

Doc.set_extension("event_links", getter=lambda doc: _links(doc), force=True)
_SCORES = "evtorch_scores"


class EventLink(NamedTuple):
    anaphor: Span
    verb: Span
    score: float


def _links(doc: Doc) -> list[EventLink]:
    """Kept as span groups and numbers, so that a ``Doc`` with links can be saved."""
    if _SCORES not in doc.user_data:
        return []
    spans = doc.spans["event_anaphors"], doc.spans["event_verbs"]
    return list(map(EventLink, *spans, doc.user_data[_SCORES]))


@Language.factory(
    "evtorch",
    default_config={"model": "semantic", "threshold": 0.0, "clusters": "coref_clusters"},
    requires=["token.tag", "token.dep"],
)
def make_component(nlp: Language, name: str, model: str, threshold: float, clusters: str) -> Any:
    return EventLinker(model, threshold, clusters)


class EventLinker:
    """Span groups whose names begin with ``clusters`` give the links between noun phrases."""

    def __init__(self, model: str, threshold: float, clusters: str) -> None:
        from evtorch.resolve.pipeline import load

        self.resolver, self.threshold, self.clusters = load(model), threshold, clusters

    def __call__(self, doc: Doc) -> Doc:
        from evtorch.text.documents import from_spacy

        if len(doc) and not (doc.has_annotation("TAG") and doc.has_annotation("DEP")):
            raise EvtorchError("the evtorch component must come after a tagger and a parser")
        groups = [group for key, group in doc.spans.items() if key.startswith(self.clusters)]
        document, kept = from_spacy(doc, groups)
        links = self.resolver.link(document, self.threshold, explain=False).links
        for key, side in ("event_anaphors", "anaphor"), ("event_verbs", "verb"):
            spans = (getattr(link, side).tokens for link in links)
            doc.spans[key] = [doc[kept[start] : kept[end - 1] + 1] for start, end in spans]
        doc.user_data[_SCORES] = [link.score for link in links]
        return doc
