"""Scores a fold's test documents, and shows a run's scores."""

from typing import Any

from evtorch.evaluation.results import FoldResult
from evtorch.resolver.model import Model
from evtorch.resolver.training import judge
from evtorch.resolver.training_set import Labelled


def score_document(model: Model, labelled: Labelled, result: FoldResult) -> None:
    """Add one test document to its fold's result."""
    document, mentions = labelled.prepared.document, labelled.prepared.mentions
    winners = model.winners(labelled.prepared)
    right, margins = judge(winners, labelled), winners.score - model.threshold
    result.right_margins.extend(margins[right].tolist())
    result.wrong_margins.extend(margins[~right].tolist())
    links, right = winners.above(model.threshold), right[margins > 0]
    result.documents[document.name] = [int(right.sum()), len(right), len(labelled.gold)]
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
            }
        )


def score_table(metrics: dict[str, Any]) -> str:
    rows = [(str(fold["fold"]), fold) for fold in metrics["folds"]] + [("pooled", metrics)]
    lines = [f"\n{'fold':>6} {'gold':>6} {'found':>6} {'P':>6} {'R':>6} {'F':>6}"]
    for name, row in rows:
        scores = " ".join(f"{row[key]:6.1f}" for key in ("precision", "recall", "f1"))
        lines.append(f"{name:>6} {row['gold_links']:6} {row['predicted_links']:6} {scores}")
    return "\n".join([*lines, f"Mean F over folds: {metrics['f1_mean']:.1f}"])
