"""Each output format, as a stream of text."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from evtorch.corpus import Document, writers
from evtorch.resolve.page import page
from evtorch.resolve.resolution import Mention, Resolution

Format = Callable[[Iterable[Resolution]], Iterator[str]]
# A terminal would obey these.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def readable(resolutions: Iterable[Resolution]) -> Iterator[str]:
    for resolution in resolutions:
        lines = [f"{resolution.name}: {len(resolution.links)} link(s), model {resolution.model}"]
        breaks = [match.end() for match in re.finditer(r"\r\n?|\n", resolution.text)]
        for link in resolution.links:
            anaphor, verb = (_located(each, breaks) for each in (link.anaphor, link.verb))
            lines.append(f"  {link.score:5.2f}  {anaphor} -> {verb}")
            lines += [f"         {line}" for line in link.explanation()]
        yield "".join(_CONTROL.sub("?", line) + "\n" for line in lines)


def _located(mention: Mention, breaks: list[int]) -> str:
    text = " ".join(mention.text.split())
    text = text if len(text) <= 60 else text[:57] + "..."
    return f'"{text}" (line {bisect_right(breaks, mention.start) + 1})'


def jsonl(resolutions: Iterable[Resolution]) -> Iterator[str]:
    # ASCII escapes keep a line one line, whichever characters a reader splits lines at.
    return (json.dumps(resolution.to_json()) + "\n" for resolution in resolutions)


def _columns(write: Callable[[Document], str]) -> Format:
    return lambda resolutions: (write(each.as_document()) for each in resolutions)


FORMATS: dict[str, Format] = {
    "text": readable,
    "jsonl": jsonl,
    "html": page,
    "conll2012": _columns(writers.as_conll2012),
    "conllu": _columns(writers.as_conllu),
}
