"""The learning curve and the precision-recall curves, as SVG."""

from dataclasses import dataclass
from io import StringIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evtorch.evaluation.significance import bootstrap_interval, precision_recall
from evtorch.report.runs import System


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    svg: str
    note: str


def learning_curve(curves: dict[str, dict[float, System]]) -> Picture:
    axes = _axes("Training documents (%)", "F")
    for name, curve in curves.items():
        shares = [100 * share for share in curve]
        scores = [system.metrics["f1"] for system in curve.values()]
        low, high = zip(*(bootstrap_interval(each.folds) for each in curve.values()), strict=True)
        (line,) = axes.plot(shares, scores, marker="o", label=name)
        axes.fill_between(shares, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
    return Picture("figure2", "Learning curve", _svg(axes), "Bands are 95% intervals.")


def precision_recall_curves(systems: list[System]) -> Picture:
    axes = _axes("Recall", "Precision")
    for system in systems:
        precision, recall = precision_recall(system.folds)
        (line,) = axes.plot(recall, precision, linewidth=1.3, label=system.label)
        axes.plot(
            system.metrics["recall"], system.metrics["precision"], "o", color=line.get_color()
        )
    note = "All folds' thresholds move together. A dot marks the ones that training chose."
    return Picture("precision_recall", "Precision and recall", _svg(axes), note)


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(7.5, 4), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def _svg(axes: Axes) -> str:
    axes.set(xlim=(0, None), ylim=(0, None))
    for text in axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1)).get_texts():
        text.set_parse_math(False)
    out = StringIO()
    # Fixed names and no date, so that the same runs give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "evtorch", "svg.fonttype": "none"}):
        axes.figure.savefig(out, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return out.getvalue()
