"""CorefUD corpora, in which a clause mention stands for its head verb."""

import re
from collections import Counter
from pathlib import Path

from evtorch.corpus.conllu import Annotated, Mention, Word, read_conllu
from evtorch.corpus.coreference import as_chains
from evtorch.corpus.document import Corpus, Document, Head, Span, Surface, log_skipped
from evtorch.corpus.splits import is_test_path, read_splits
from evtorch.corpus.syntax import unparsed
from evtorch.errors import EvtorchError

_PENN = re.compile(r"(NN|VB|PRP|W?DT|WP|JJ|CD|RB)[A-Z$]{0,2}")
_FROM_UNIVERSAL = {"VERB": "VB", "AUX": "VB", "PRON": "PRP", "DET": "DT"}


def read_corefud(root: Path, with_test: bool) -> Corpus:
    """Read the ``*.conllu`` files anywhere under ``root``, not yet parsed."""
    paths = sorted(path for path in root.rglob("*.conllu") if not path.name.startswith("."))
    if not paths:
        raise EvtorchError(f"no *.conllu files under {root}")
    # GUM's own folder has a file per document, and lists its test sets beside it.
    listing = root.resolve().parent / "splits.md"
    listed = dict(read_splits(listing)) if listing.exists() else {}
    documents: dict[str, list[Document]] = {"train": [], "test": []}
    skipped: Counter[str] = Counter()
    for path in paths:
        split = listed.get(path.stem, "test" if is_test_path(path.relative_to(root)) else "train")
        for each in read_conllu(path) if with_test or split == "train" else ():
            if reason := unusable(each):
                skipped[reason] += 1
            else:
                documents[split].append(as_document(each))
    log_skipped(skipped)
    if with_test and not documents["test"]:
        raise EvtorchError(f"no file with coreference under {root} is named like *-test.conllu")
    return Corpus(documents["train"], documents["test"])


def unusable(annotated: Annotated) -> str | None:
    if not annotated.has_layer:
        return "with no coreference"
    return None if any(word.form.strip("_") for word in annotated.words) else "with no text"


def as_document(annotated: Annotated) -> Document:
    words = [word.form for word in annotated.words]
    mentions = [(each.chain, *_reduce(each, annotated.words)) for each in annotated.mentions]
    return Document(
        name=annotated.name,
        group=annotated.name,
        words=words,
        sentences=unparsed([end for end, _ in annotated.ends]),
        chains=as_chains((chain, span) for chain, span, _ in mentions),
        heads={span: head for _, span, head in mentions},
        surface=Surface.of(words, [word.gap for word in annotated.words]),
    )


def _reduce(mention: Mention, words: list[Word]) -> tuple[Span, Head]:
    """A clause becomes its verb, and any other mention the stretch from first word to last."""
    own, head = set(mention.words), mention.head
    if head is None:
        tops = [at for at in mention.words if words[at].parent not in own] or mention.words
        head = next((at for at in tops if words[at].upos != "PUNCT"), tops[0])
    children = {words[at].relation: at for at in mention.words if words[at].parent == head}
    head = children.get("cop", head)
    tag = _tag(words[head])
    if tag.startswith("VB") and ("cop" in children or not children.keys() & {"det", "nmod:poss"}):
        return (head, head + 1), Head(head, tag)
    return (mention.words[0], mention.words[-1] + 1), Head(head, tag)


def _tag(word: Word) -> str:
    if word.xpos == word.upos == "_":
        return ""
    return word.xpos if _PENN.fullmatch(word.xpos) else _FROM_UNIVERSAL.get(word.upos, "NN")
