"""A parsed document and its chains in the CoNLL-2012 and CorefUD forms."""

import re
from collections import defaultdict
from collections.abc import Callable
from zlib import crc32

from evtorch.corpus.document import Document, Span, escape


def as_conll2012(document: Document) -> str:
    name, _, part = document.name.rpartition("#")
    if name != document.group or not part.isdecimal():
        name, part = document.name, "0"
    # A row that began with "#" would be a comment.
    name = re.sub(r"^#|^$|\s", "_", name)
    marks = _marks(document, lambda number, span: f"({number}", "")
    entities = ["*"] * len(document.words)
    for start, end in document.names or ():
        entities[start] = "(NAME*"
        entities[end - 1] += ")"
    lines = [f"#begin document ({name}); part {int(part):03}"]
    for root in document.sentences:
        bits = dict.fromkeys(range(root.start, root.end), "*")
        phrases = [(node.label, node) for node in root.walk() if node.children]
        for label, node in reversed([("TOP", root), *phrases]):
            bits[node.start] = f"({label}{bits[node.start]}"
            bits[node.end - 1] += ")"
        for at, bit in bits.items():
            word = escape("_".join(document.words[at].split()))
            cells = [name, str(int(part)), str(at - root.start), word, document.tags[at], bit]
            lines.append(" ".join([*cells, *"----", entities[at], "|".join(marks[at]) or "-"]))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def as_conllu(document: Document) -> str:
    """The dependencies are the trees' heads, unlabelled."""
    name, words = " ".join(document.name.split()), [" ".join(w.split()) for w in document.words]
    # CorefUD wants an entity's name to be unique in its file.
    prefix = f"d{crc32(name.encode(errors='replace')):x}e"
    marks = _marks(
        document, lambda n, span: f"({prefix}{n}-event-{document.head(span) - span[0] + 1}", prefix
    )
    offsets = document.surface.offsets if document.surface else []
    joined = {at for at in range(len(offsets) - 1) if offsets[at][1] == offsets[at + 1][0]}
    lines = [f"# newdoc id = {name}", "# global.Entity = eid-etype-head-other"]
    for number, root in enumerate(document.sentences, 1):
        tokens = range(root.start, root.end)
        text = "".join(words[at] + " " * (at not in joined) for at in tokens)
        lines += [f"# sent_id = {'_'.join(name.split())}-{number}", f"# text = {text.strip()}"]
        for at in tokens:
            above = next((n.head for n in document.tokens[at].path() if n.head != at), None)
            arc = ["0", "root"] if above is None else [str(above - root.start + 1), "dep"]
            notes = [f"Entity={''.join(marks[at])}"] * bool(marks[at])
            notes += ["SpaceAfter=No"] * (at in joined)
            cells = [str(at - root.start + 1), words[at], "_", "_", document.tags[at], "_", *arc]
            lines.append("\t".join([*cells, "_", "|".join(notes) or "_"]))
        lines.append("")
    return "\n".join([*lines, ""]) if document.sentences else f"{lines[0]}\n"


def _marks(
    document: Document, opening: Callable[[int, Span], str], prefix: str
) -> dict[int, list[str]]:
    """Each token's brackets, in an order in which they nest."""
    mentions = [(span, number) for number, chain in enumerate(document.chains, 1) for span in chain]
    marks = defaultdict(list)
    for span, number in sorted(mentions, key=lambda each: (each[0][0], -each[0][1])):
        marks[span[0]].append(opening(number, span) + ")" * (span[1] - span[0] == 1))
    for span, number in sorted(mentions, reverse=True):
        if span[1] - span[0] > 1:
            marks[span[1] - 1].append(f"{prefix}{number})")
    return marks
