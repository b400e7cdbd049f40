"""Links as HTML that needs no script, font or network."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise

from evtorch.resolve.resolution import Link, Mention, Resolution

STYLE = """<style>
.evtorch { font: 16px/1.8 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto;
  padding: 0 1rem; }
.evtorch h2 { font-size: 1.05rem; margin: 0; overflow-wrap: anywhere; }
.evtorch small, .evtorch td:last-child { opacity: .7; }
.evtorch p { white-space: pre-wrap; overflow-wrap: anywhere; }
.evtorch mark { background: hsl(var(--hue) 90% 87%); color: #111; padding: .1em 0; }
.evtorch mark.verb { font-weight: 700; box-shadow: 0 2px hsl(var(--hue) 70% 40%); }
.evtorch mark[data-event]::after { content: attr(data-event); font: 600 .65em system-ui;
  vertical-align: super; line-height: 0; padding: 0 .15em; }
.evtorch table { border-collapse: collapse; font-size: .9rem; line-height: 1.5; }
.evtorch td { padding: .2rem 1rem .2rem 0; text-align: left; vertical-align: top;
  border-top: 1px solid #8884; }
</style>"""


def page(resolutions: Iterable[Resolution]) -> Iterator[str]:
    yield '<!doctype html><html lang="en"><meta charset="utf-8"><title>Event links</title>\n'
    yield f'<meta name="viewport" content="width=device-width, initial-scale=1">{STYLE}\n'
    yield from map(section, resolutions)
    yield "</html>\n"


def section(resolution: Resolution) -> str:
    numbers = {each: at for at, chain in enumerate(resolution.chains, 1) for each in chain}
    rows = "".join(_row(link, numbers[link.verb]) for link in resolution.links)
    return (
        f'<section class="evtorch"><h2>{escape(resolution.name)}</h2>'
        f"<small>{len(resolution.links)} link(s), model {escape(resolution.model)}</small>"
        f"<p>{''.join(_highlighted(resolution, numbers))}</p><table>{rows}</table></section>\n"
    )


def _mark(text: str, event: int, is_verb: bool, numbered: bool) -> str:
    # Steps of the golden angle keep neighbouring events' colours apart.
    attributes = f'style="--hue:{(event * 137 + 270) % 360}"' + ' class="verb"' * is_verb
    attributes += f' data-event="{event}"' * numbered
    return f"<mark {attributes}>{escape(text)}</mark>"


def _highlighted(resolution: Resolution, numbers: dict[Mention, int]) -> Iterator[str]:
    """Mentions may nest, so each stretch of text takes the colour of the innermost."""
    verbs, starting = {link.verb for link in resolution.links}, defaultdict(list)
    for mention in numbers:
        starting[mention.start].append(mention)
    active: list[Mention] = []
    cuts = sorted({0, len(resolution.text), *starting, *(mention.end for mention in numbers)})
    for start, end in pairwise(cuts):
        active = [mention for mention in active + starting[start] if mention.end > start]
        if inner := min(active, key=lambda each: each.end - each.start, default=None):
            text = resolution.text[start:end]
            yield _mark(text, numbers[inner], inner in verbs, inner.end == end)
        else:
            yield escape(resolution.text[start:end])


def _row(link: Link, event: int) -> str:
    notes = "".join(f"<br><small>{escape(line)}</small>" for line in link.explanation())
    verb = _mark(link.verb.text, event, is_verb=True, numbered=True)
    return f"<tr><td>{escape(link.anaphor.text)}{notes}<td>{verb}<td>{link.score:.2f}</tr>"
