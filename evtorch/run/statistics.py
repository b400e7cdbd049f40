"""A corpus's counts, as in the paper's Tables 4 and 5."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evtorch.resolver.training_set import Labelled


def corpus_statistics(documents: Sequence[Labelled]) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    distances: Counter[int] = Counter()
    for each in documents:
        document, mentions = each.prepared.document, each.prepared.mentions
        chains = [chain for chain in document.chains if len(chain) > 1]
        events = sum(any(map(document.is_verb, chain)) for chain in chains)
        counts.update(
            documents=1,
            sentences=len(document.sentences),
            tokens=len(document.words),
            event_chains=events,
            object_chains=len(chains) - events,
            noun_phrases=mentions.shape[0],
            verbs=mentions.shape[1],
            pairs=mentions.shape[0] * mentions.shape[1],
            links=len(each.gold),
        )
        sentence = mentions.sentence_of
        for head, verbs in each.gold.items():
            distances[int(abs(sentence[list(verbs)] - sentence[head]).min())] += 1
    return {**counts, "sentence_distance": dict(sorted(distances.items()))}
