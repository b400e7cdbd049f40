"""Slow, literal versions of what the package does quickly. A tree is (label, children)."""

from collections import Counter
from itertools import product

import numpy as np
from hypothesis import strategies as st

from evtorch.trees import parse_each

# Words and phrases share labels, so that a leaf can stand where another tree has a phrase.
LABELS = st.sampled_from("ABC")
TREES = st.recursive(
    st.tuples(LABELS, st.just(())),
    lambda below: st.tuples(LABELS, st.lists(below, min_size=1, max_size=3).map(tuple)),
    max_leaves=7,
)


def text(tree):
    label, children = tree
    inner = [text(child) if child[1] else child[0] for child in children]
    return f"({' '.join([label, *inner])})"


def nodes(tree):
    return [tree, *(node for child in tree[1] for node in nodes(child))]


def fragments_at(tree, kind):
    """Every fragment rooted at a node, with its number of productions."""
    label, children = tree
    if not children:
        return []
    options = [
        [((child[0], ()), 0)] * (kind == "sst" or not child[1]) + fragments_at(child, kind)
        for child in children
    ]
    return [
        ((label, tuple(part for part, _ in choice)), 1 + sum(size for _, size in choice))
        for choice in product(*options)
    ]


def count_fragments(trees, decay, kind):
    """The kernel matrix, by listing each tree's fragments."""
    bags = [Counter(f for node in nodes(tree) for f in fragments_at(node, kind)) for tree in trees]
    return np.array(
        [
            [sum(a[f] * b[f] * decay ** f[1] for f in a.keys() & b.keys()) for b in bags]
            for a in bags
        ],
        float,
    )


def recursion(first, second, decay):
    """The textbook SST recursion on bracket strings. It is exact for an integer decay."""

    def rules(brackets):
        labelled = parse_each([brackets]).nodes(0)
        children, path = [[] for _ in labelled], []
        for node, (_, depth) in enumerate(labelled):
            path[depth:] = [node]
            if depth:
                children[path[-2]].append(node)
        return [
            (node, [labelled[each][0] for each in [node, *below]], below)
            for node, below in reversed(list(enumerate(children)))
            if below
        ]

    delta, theirs = {}, rules(second)
    for a, rule, below in rules(first):
        for b, other, under in theirs:
            if rule == other:
                delta[a, b] = decay
                for pair in zip(below, under, strict=True):
                    delta[a, b] *= 1 + delta.get(pair, 0)
    return sum(delta.values())


def random_trees(count, seed):
    """Sentence-like bracket strings."""
    random = np.random.default_rng(seed)

    def grow(depth):
        if depth == 0 or random.random() < 0.25:
            return f"({random.choice(list('DNV'))} w{random.integers(6)})"
        below = " ".join(grow(depth - 1) for _ in range(random.integers(1, 4)))
        return f"({random.choice(['S', 'NP', 'VP'])} {below})"

    return [f"(S {grow(3)} {grow(2)})" for _ in range(count)]
