"""Spells out a tree's fragments, which the kernel only counts."""

from collections.abc import Iterator

# A fragment in brackets, and how many productions it has.
Fragment = tuple[str, int]


def small_fragments(nodes: list[tuple[str, int]], most: int) -> Iterator[Fragment]:
    """Every subset-tree fragment of at most ``most`` productions, from preorder nodes."""
    # For each finished node: its depth, and the ways in which it can appear under its parent.
    finished: list[tuple[int, list[Fragment]]] = []
    for label, depth in reversed(nodes):
        grown, is_leaf = [(f"({label}", 1)], True
        while finished and finished[-1][0] > depth:
            ways, is_leaf = finished.pop()[1], False
            grown = [
                (f"{text} {child}", size + more)
                for text, size in grown
                for child, more in ways
                if size + more <= most
            ]
        own = [] if is_leaf else [(f"{text})", size) for text, size in grown]
        yield from own
        finished.append((depth, [(label, 0), *own]))
