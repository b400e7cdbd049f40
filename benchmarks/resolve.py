"""Time the paper's model beside spaCy's own pipeline, on GUM's raw text cut to several lengths.

python benchmarks/resolve.py
"""

import resource
from itertools import pairwise
from time import perf_counter

import spacy
import workloads
from timing import header, row

import evtorch

# How many documents, and how many words each has.
SHAPES = [(300, 300), (30, 1000), (1, 10_000), (1, 100_000)]


def main() -> None:
    nlp, resolver = spacy.load("en_core_web_md"), evtorch.load("paper")
    resolver.resolve("They attacked the town. The attack failed.")
    header("Input", "spaCy, s", "evtorch, s", "Ratio", "After parsing, s", "Peak, GB")
    for count, size in SHAPES:
        own, marks = workloads.texts(count, size), [perf_counter()]
        # A paragraph at a time, which is spaCy's quickest way and the one that we use.
        sum(map(len, nlp.pipe((p for text in own for p in text.split("\n\n")), batch_size=64)))
        marks.append(perf_counter())
        resolver.parser.analyse(own)
        marks.append(perf_counter())
        sum(len(each.links) for each in resolver.pipe(own))
        theirs, parsing, ours = (b - a for a, b in pairwise([*marks, perf_counter()]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        figures = theirs, ours, ours / theirs, ours - parsing, peak
        row(f"{count} × {size:,} words", *(f"{each:.2f}" for each in figures))


if __name__ == "__main__":
    main()
