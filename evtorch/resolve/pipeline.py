"""From text or parsed documents to links."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from evtorch.corpus import Document, Node, Surface
from evtorch.corpus.syntax import rare_collections
from evtorch.errors import EvtorchError
from evtorch.kernels import Compute
from evtorch.resolve.passages import Passage, passages
from evtorch.resolve.resolution import Link, Mention, Resolution, Why
from evtorch.resolver.decision import round_robin
from evtorch.resolver.fragments import Fragments, heaviest
from evtorch.resolver.model import Model
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.saving import load_model
from evtorch.resolver.semantic.prepared import prepare
from evtorch.storage import Cache
from evtorch.text.documents import from_text, with_parse
from evtorch.text.encoder import shared_encoder
from evtorch.text.parser import Parser, check_size

SHIPPED = Path(__file__).parents[1] / "models"
_BATCH_CHARACTERS = 100_000
_RUNNERS_UP, _REASONS = 3, 6

Source = str | Document


def load(
    model: str | Path = "semantic", parser: str = "en_core_web_md", device: str = "auto"
) -> "Resolver":
    """Open a model for resolving text.

    Args:
        model: ``"semantic"``, the most accurate; ``"paper"``, which needs no encoder; or a run's
            ``model/`` folder.
        parser: A spaCy pipeline's name or folder.
        device: ``"cpu"``, a CUDA device, or ``"auto"`` for a GPU if there is one.
    """
    names = sorted(folder.name for folder in SHIPPED.iterdir() if folder.is_dir())
    folder = SHIPPED / model if model in names else Path(model)
    if not folder.exists():
        raise EvtorchError(f"the model must be {', '.join(names)} or a folder; not {str(model)!r}")
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    return Resolver(load_model(folder, Compute(device)), Parser(parser), str(model))


class Resolver:
    """A trained model behind a parser. ``evtorch.load`` makes one."""

    def __init__(self, model: Model, parser: Parser, name: str) -> None:
        self.model, self.parser, self.name = model, parser, name
        if settings := model.design.model.semantic:
            # A missing encoder should stop the job now, and not be blamed on each document.
            try:
                _ = shared_encoder(settings.encoder, settings.layer, model.compute.device).loaded
            except EvtorchError as error:
                raise EvtorchError(f"{error}\nThe model 'paper' needs no encoder.") from None

    def __repr__(self) -> str:
        return f"<evtorch model {self.name!r} with {self.parser.model}>"

    def resolve(self, text: Source, threshold: float = 0.0, explain: bool = False) -> Resolution:
        """The links of one text.

        Args:
            threshold: Raise it for precision, or lower it for recall.
            explain: Whether to give each link its runner-up verbs and its reasons.
        """
        return next(self.pipe([text], threshold, explain))

    def pipe(
        self, texts: Iterable[Source], threshold: float = 0.0, explain: bool = False
    ) -> Iterator[Resolution]:
        """Like ``resolve`` for any number of texts, which are read and parsed in batches."""
        if isinstance(texts, str):
            raise EvtorchError("pipe takes a list of texts; for one text, use resolve")
        named = ((f"text{number}", _checked(text)) for number, text in enumerate(texts))
        return self.stream(named, threshold, explain)

    def stream(
        self,
        named: Iterable[tuple[str, Source]],
        threshold: float,
        explain: bool,
        report: Callable[[EvtorchError], None] | None = None,
    ) -> Iterator[Resolution]:
        """With ``report``, a document that is refused goes to it, and the rest carry on."""
        for batch in _batches(named):
            waiting = [each for _, each in batch if isinstance(each, str) or not each.parsed]
            parses = iter(self.parser.analyse(waiting) if waiting else ())
            for name, source in batch:
                try:
                    if isinstance(source, str):
                        source = from_text(name, source, next(parses))
                    elif not source.parsed:
                        source = with_parse(source, source, next(parses))
                    yield self.link(source, threshold, explain)
                except EvtorchError as error:
                    if report is None:
                        raise
                    report(EvtorchError(f"{name}: {error}"))

    @rare_collections()
    def link(self, document: Document, threshold: float, explain: bool) -> Resolution:
        """The links of a parsed document. Its chains, if it has any, serve as the entities."""
        if math.isnan(threshold):
            raise EvtorchError("the threshold must be a number, not nan")
        surface = document.surface or _surface(document)
        design = replace(self.model.design, entities="gold" if document.chains else "predicted")
        links: list[Link] = []
        for passage in passages(document):
            prepared = prepare(passage.document, design, self.model.compute, Cache(None))
            links += self._links(passage, prepared, surface, threshold, explain)
        links.sort(key=lambda link: link.anaphor)
        document = replace(document, surface=surface)
        return Resolution(document.name, self.name, surface.text, links, document)

    def _links(
        self, passage: Passage, prepared: Prepared, surface: Surface, cut: float, explain: bool
    ) -> Iterator[Link]:
        def mention(node: Node) -> Mention:
            first, last, head = (passage.tokens[at] for at in (node.start, node.end - 1, node.head))
            start, end = surface.offsets[first][0], surface.offsets[last][1]
            return Mention(start, end, surface.text[start:end], (first, last + 1), head)

        anaphors, verbs = prepared.mentions.anaphors.nodes, prepared.mentions.verbs.nodes
        scores = self.model.scores(prepared) - self.model.threshold
        won = round_robin(scores, prepared.allowed, prepared.mentions).above(cut)
        pairs = {
            (anaphor, verb): score
            for anaphor, verb, score in zip(won.anaphor, won.verb, won.score.tolist(), strict=True)
            if passage.tokens[anaphors[anaphor].head] in passage.owned
        }
        reasons = self.model.reasons(prepared, list(pairs))
        for (anaphor, verb), score in pairs.items():
            link = Link(mention(anaphors[anaphor]), mention(verbs[verb]), score)
            if explain:
                order = np.argsort(-scores[anaphor], kind="stable")
                rivals = order[prepared.allowed[anaphor, order] & (order != verb)][:_RUNNERS_UP]
                others = [(mention(verbs[at]), float(scores[anaphor, at])) for at in rivals]
                why = self._why(prepared, anaphor, verb, next(reasons))
                link = replace(link, runners_up=others, why=why)
            yield link

    def _why(self, prepared: Prepared, anaphor: int, verb: int, reasons: dict[str, float]) -> Why:
        features, fragments = heaviest(reasons), {}
        if self.model.design.model.tree != "none":
            weight = self.model.tree_weight(prepared, anaphor)
            shares = self._fragments.of_tree(*prepared.trees([(anaphor, verb)]))
            fragments = {text: weight * share for text, share in shares.items()}
        return Why(*(dict(islice(each.items(), _REASONS)) for each in (features, fragments)))

    @cached_property
    def _fragments(self) -> Fragments:
        return Fragments(self.model)


def _checked(source: Source) -> Source:
    if isinstance(source, str):
        check_size(source)
    elif not isinstance(source, Document):
        raise EvtorchError(f"expected a text as a str, not {type(source).__name__}")
    return source


def _batches(named: Iterable[tuple[str, Source]]) -> Iterator[list[tuple[str, Source]]]:
    """Groups that are large enough for the parser to be quick, and small enough to stream."""
    batch, size = [], 0
    for name, source in named:
        batch.append((name, source))
        size += len(source) + 100 if isinstance(source, str) else 5 * len(source.words)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _surface(document: Document) -> Surface:
    """For input that has only tokens: a sentence to a line, with a space between tokens."""
    gaps = [" "] * len(document.words)
    for root in document.sentences:
        gaps[root.start] = "\n" if root.start else ""
    return Surface.of(document.words, gaps)
