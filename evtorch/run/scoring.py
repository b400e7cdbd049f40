"""Scores a fold's test documents."""

import numpy as np

from evtorch.evaluation.results import FoldResult
from evtorch.instances.gold import Links
from evtorch.resolver.model import Model
from evtorch.resolver.training_set import Labelled


def score_document(model: Model, labelled: Labelled, result: FoldResult) -> None:
    """Add one test document to its fold's result."""
    document, mentions = labelled.prepared.document, labelled.prepared.mentions
    winners = model.winners(labelled.prepared)
    right, margins = labelled.judge(winners), winners.score - model.threshold
    pronoun, kept = mentions.pronoun[winners.anaphor], margins > 0
    result.right_margins.extend(margins[right & ~pronoun].tolist())
    result.wrong_margins.extend(margins[~right & ~pronoun].tolist())

    def counts(chosen: np.ndarray, gold: Links) -> list[int]:
        return [int(right[chosen].sum()), int(chosen.sum()), len(gold)]

    result.documents[document.name] = counts(kept & ~pronoun, labelled.gold)
    if model.design.model.semantic:
        result.pronouns[document.name] = counts(kept & pronoun, labelled.pronoun_gold)
    links = winners.above(model.threshold)
    for anaphor, verb, score in zip(links.anaphor, links.verb, links.score.tolist(), strict=True):
        node, token = mentions.anaphors.nodes[anaphor], mentions.verbs.nodes[verb].start
        result.links.append(
            {
                "doc": document.name,
                "anaphor": [node.start, node.end],
                "head": node.head,
                "verb": token,
                "anaphor_text": document.text((node.start, node.end)),
                "head_text": document.words[node.head],
                "verb_text": document.words[token],
                "score": score,
                "pronoun": bool(mentions.pronoun[anaphor]),
            }
        )
