"""GUM's constituent trees, with OntoGUM's coreference or the annotators' own."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from evtorch.corpus.conllu import read_conllu
from evtorch.corpus.coreference import as_chains
from evtorch.corpus.corefud import as_document, unusable
from evtorch.corpus.document import Corpus, Document, log_skipped
from evtorch.corpus.download import Source
from evtorch.corpus.ptb import read_sentences
from evtorch.corpus.splits import read_splits
from evtorch.corpus.syntax import Node
from evtorch.errors import EvtorchError, FormatError

LAYERS = {"ontogum": "coref/ontogum/conllu", "own": "dep"}
# OntoGUM's conversion puts each of these verbs in the chain of a person or a place.
ERRATA = {
    "GUM_bio_theodorus": 497,
    "GUM_voyage_phoenix": 369,
    "GUM_conversation_lambada": 495,
    "GENTLE_esports_fortnite": 800,
}


def read_gum(root: Path, with_test: bool, url: str, layer: str = "ontogum") -> Corpus:
    """Read the documents that ``splits.md`` lists, downloading from ``url`` what is missing."""
    documents: dict[str, list[Document]] = {"train": [], "test": []}
    present, absent = fetch_gum(root, with_test, url, layer)
    skipped = Counter({"from Reddit, whose text GUM does not distribute": absent})
    for name, split in present:
        trees, conllu = _files(name, layer)
        document = read_document(name, root / trees, root / conllu, layer)
        if isinstance(document, str):
            skipped[document] += 1
        else:
            documents[split].append(document)
    log_skipped(+skipped)
    if with_test and not documents["test"]:
        raise EvtorchError(f"{root / 'splits.md'} lists no usable document under '## test'")
    return Corpus(documents["train"], documents["test"])


def fetch_gum(
    root: Path, with_test: bool, url: str, layer: str
) -> tuple[list[tuple[str, str]], int]:
    """Complete the folder. Gives each document's name and split, and a count of those not had."""
    source = Source.of("gum", url)
    source.complete(root, ["splits.md"])
    listed = [item for item in read_splits(root / "splits.md") if with_test or item[1] == "train"]
    present = [
        (name, split)
        for name, split in listed
        if "_reddit_" not in name or all((root / file).exists() for file in _files(name, layer))
    ]
    source.complete(root, [file for name, _ in present for file in _files(name, layer)])
    return present, len(listed) - len(present)


def _files(name: str, layer: str) -> tuple[str, str]:
    return f"const/{name}.ptb", f"{LAYERS[layer]}/{name}.conllu"


def read_document(name: str, trees: Path, conllu: Path, layer: str = "ontogum") -> Document | str:
    """One document, or the reason to skip it."""
    found = read_conllu(conllu)
    if len(found) != 1:
        raise FormatError.at(conllu, 1, f"expected one document and found {len(found)}")
    if reason := unusable(annotated := found[0]):
        return reason
    sentences = _sentences(trees, conllu, annotated.ends)
    document = replace(as_document(annotated), name=name, group=name, sentences=sentences)
    if layer == "own":
        return document
    # In the OntoNotes scheme a verbal mention is one token, and the trees give the other heads.
    wrong = [ERRATA.get(name)]
    kept = [each for each in annotated.mentions if each.words != wrong]
    chains = as_chains((each.chain, (each.words[0], each.words[-1] + 1)) for each in kept)
    return replace(document, chains=chains, heads={})


def _sentences(path: Path, conllu: Path, ends: list[tuple[int, int]]) -> list[Node]:
    """The trees, checked against where each sentence of ``conllu`` ends: a token and a line."""
    roots: list[Node] = []
    for line, root, words in read_sentences(path):
        if len(roots) == len(ends):
            raise FormatError.at(path, line, f"this tree has no sentence in {conllu}")
        end, end_line = ends[len(roots)]
        if root.end != end:
            raise FormatError.at(
                path,
                line,
                f"this tree has {len(words)} words, but the sentence that ends at "
                f"{conllu}:{end_line} has {end - root.start}",
            )
        roots.append(root)
    if len(roots) < len(ends):
        raise FormatError.at(conllu, ends[len(roots)][1], f"this sentence has no tree in {path}")
    return roots
