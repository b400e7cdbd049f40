"""The Fixed_Pair feature: noun and verb lemmas that were linked in the training set."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from evtorch.instances.mentions import Mentions

NAME = "Fixed_Pair"


class FixedPairs:
    """Remembers where each pair was seen, because a document must not see its own.

    Otherwise the feature would fire on every training positive, and on few at test time.
    """

    def __init__(self, sightings: Iterable[tuple[str, str, str]]) -> None:
        """``sightings`` are a noun, a verb and the group of the document that links them."""
        self._groups: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for noun, verb, group in sightings:
            self._groups[noun][verb].add(group)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(sorted((noun, verb) for noun, verbs in self._groups.items() for verb in verbs))

    def column(self, mentions: Mentions, hide_own: bool) -> np.ndarray:
        """``[anaphors, verbs]`` hits; ``hide_own`` leaves out what only this document taught."""
        own = {mentions.document.group} if hide_own else set()
        hits = np.zeros(mentions.shape, bool)
        positions = defaultdict(list)
        for position, verb in enumerate(mentions.verbs.lemmas):
            positions[verb].append(position)
        for anaphor, noun in enumerate(mentions.anaphors.lemmas):
            for verb, groups in self._groups.get(noun, {}).items():
                if verb in positions and groups - own:
                    hits[anaphor, positions[verb]] = True
        return hits
