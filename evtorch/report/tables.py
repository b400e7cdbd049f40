"""The report's tables, as plain cells."""

from collections.abc import Iterator
from dataclasses import dataclass

from evtorch.errors import EvtorchError
from evtorch.evaluation.significance import bootstrap_interval, paired_t_test
from evtorch.report import paper
from evtorch.report.runs import Role, System

_SCORES = ["P", "R", "F", "F, 95% interval", "Mean F"]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def corpus_tables(system: System) -> list[Table]:
    corpus = system.corpus
    chains = {"Event chains": corpus["event_chains"], "Object chains": corpus["object_chains"]}
    rows = [[name, *_share(chains, name), *_share(paper.CHAINS, name)] for name in chains]
    sizes = ("documents", "sentences", "tokens", "noun_phrases", "verbs", "pairs", "links")
    note = ", ".join(f"{corpus[size]:,} {size.replace('_', ' ')}" for size in sizes) + "."
    last = len(paper.LINKS_BY_DISTANCE) - 1
    ours = [0] * (last + 1)
    for distance, count in corpus["sentence_distance"].items():
        ours[min(int(distance), last)] += count
    return [
        Table("table4", "Table 4: chains", ["", "Count", "%", "Paper", "Paper %"], rows, note),
        Table(
            "table5",
            "Table 5: links by sentence distance",
            ["", *map(str, range(last)), f"over {last - 1}"],
            [["Here", *map(str, ours)], ["Paper", *map(str, paper.LINKS_BY_DISTANCE)]],
        ),
    ]


def paper_tables(systems: dict[Role, System], problems: list[str]) -> Iterator[Table]:
    """Each table for which a row has run. Its other rows are named in ``problems``."""
    for name, title, first_is_best, rows in paper.TABLES:
        if not any(role in systems for _, role, _ in rows):
            continue
        first, cells, missing = systems.get(rows[0][1]), [], []
        for label, role, published in rows:
            if (system := systems.get(role)) is None:
                missing.append(label)
                ours = ["not run", *[""] * len(_SCORES)]
            else:
                pair = (first, system) if first_is_best else (system, first)
                ours = [*_scores(system), _p_value(*pair)]
            theirs = [f"{score:.2f}" for score in published] if published else [""] * 3
            cells.append([label, *ours, *theirs])
        if missing:
            problems.append(f"Missing from {title.partition(':')[0]}: {'; '.join(missing)}")
        claim = "the first row beats this one" if first_is_best else "this row beats the first"
        header = ["", *_SCORES, "p", "Paper P", "Paper R", "Paper F"]
        yield Table(name, title, header, cells, f"p tests whether {claim}.")


def learning_curves(systems: dict[Role, System]) -> dict[str, dict[float, System]]:
    """By experiment, the systems that differ only in their share of the training data."""
    curves: dict[Role, dict[float, System]] = {}
    for role, system in sorted(systems.items()):
        curves.setdefault(role._replace(share=1.0), {})[role.share] = system
    return {curve[max(curve)].label: curve for curve in curves.values() if len(curve) > 1}


def curve_table(curves: dict[str, dict[float, System]]) -> Table:
    rows = [
        [name, f"{100 * share:g}", *_scores(system), _p_value(curve[max(curve)], system)]
        for name, curve in curves.items()
        for share, system in curve.items()
    ]
    header = ["", "Training data, %", *_SCORES, "p"]
    note = "p tests whether the largest share beats this one."
    return Table("figure2", "Figure 2: the learning curve", header, rows, note)


def detector_table(systems: list[System]) -> Table:
    rows = [
        [kind, system.settings["data.name"], *_scores(system), f"{published or ''}"]
        for kind, published in paper.DETECTORS.items()
        for system in systems
        if system.settings["model.kind"] == kind
    ]
    header, note = ["", "Corpus", *_SCORES, "Paper F"], "The paper's corpus is another."
    return Table("nominalization", "Nominalised verbs", header, rows, note)


def all_runs(systems: list[System]) -> Table:
    best = max(systems, key=lambda system: system.metrics["f1"])
    header = ["", *_SCORES, "p"]
    rows = [[each.label, *_scores(each), _p_value(best, each)] for each in systems]
    if any("pronouns" in each.metrics for each in systems):
        header += ["Pronoun F", "95% interval"]
        rows = [row + _pronoun_scores(each) for row, each in zip(rows, systems, strict=True)]
    note = f"p tests whether the best run, {best.label}, beats this one."
    return Table("runs", "Every run", header, rows, note)


def _pronoun_scores(system: System) -> list[str]:
    if "pronouns" not in system.metrics:
        return ["", ""]
    low, high = bootstrap_interval([fold.of_pronouns() for fold in system.folds])
    return [f"{system.metrics['pronouns']['f1']:.1f}", f"{low:.1f} to {high:.1f}"]


def _scores(system: System) -> list[str]:
    low, high = bootstrap_interval(system.folds)
    pooled = [f"{system.metrics[key]:.1f}" for key in ("precision", "recall", "f1")]
    return [*pooled, f"{low:.1f} to {high:.1f}", f"{system.metrics['f1_mean']:.1f}"]


def _p_value(better: System | None, worse: System | None) -> str:
    if better is None or worse is None or better is worse:
        return ""
    try:
        p = paired_t_test(better.folds, worse.folds)
    except EvtorchError:
        return "not paired: different folds"
    return "undefined" if p is None else f"{p:.3f}" if p >= 0.001 else "<0.001"


def _share(counts: dict[str, int], name: str) -> list[str]:
    return [str(counts[name]), f"{100 * counts[name] / max(sum(counts.values()), 1):.1f}"]
