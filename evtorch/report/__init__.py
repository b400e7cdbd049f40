"""Turns finished runs into tables, figures and one page."""

from pathlib import Path

from evtorch import storage
from evtorch.report import figures, formats, paper, tables
from evtorch.report.runs import System, find_systems, main_condition

_MOST_CURVES = 8
_METHOD = (
    "Scores are pooled over folds. Intervals are from a bootstrap over documents, and p is from a "
    "one-tailed paired t-test over the folds' F."
)


def write_report(folder: Path, out: Path) -> list[str]:
    """Write the report on the runs under ``folder``. Gives a line about each that fell short."""
    systems, problems = find_systems(folder)
    introduction = _METHOD if systems else "No run has finished all its folds."
    sections: list[formats.Section] = []
    if main := main_condition(systems):
        example = next(iter(main.values()))
        introduction = _introduce(example, others=len(systems) - len(main))
        sections += [*tables.corpus_tables(example), *tables.paper_tables(main, problems)]
        if curves := tables.learning_curves(main):
            sections += [figures.learning_curve(curves), tables.curve_table(curves)]
    if detectors := [each for each in systems if each.settings["model.kind"] in paper.DETECTORS]:
        sections.append(tables.detector_table(detectors))
    if systems:
        whole = [each for each in systems if each.settings["train_share"] == 1]
        best = sorted(whole or systems, key=lambda each: -each.metrics["f1"])
        sections += [figures.precision_recall_curves(best[:_MOST_CURVES]), tables.all_runs(systems)]

    files = {
        "report.md": formats.as_markdown(introduction, problems, sections),
        "report.html": formats.as_html(introduction, problems, sections),
    }
    for section in sections:
        if isinstance(section, figures.Picture):
            files[f"{section.name}.svg"] = section.svg
        else:
            files[f"{section.name}.csv"] = formats.as_csv(section)
            files[f"{section.name}.tex"] = formats.as_latex(section)
    for name, text in files.items():
        storage.write_bytes(out / name, text.encode())
    return problems


def _introduce(system: System, others: int) -> str:
    keys = ("data.name", "eval.name", "entities", "seed")
    condition = ", ".join(f"{key.removesuffix('.name')}={system.settings[key]}" for key in keys)
    text = (
        f"{condition}, {system.fold_count} fold(s), noun phrase anaphors. {_METHOD} "
        "The paper's figures are on OntoNotes 2.0."
    )
    if system.settings["data.name"] == "sample":
        text += " The sample is model-written and model-labelled, so its scores are no benchmark."
    if others:
        text += f" {others} run(s) under other settings appear only in the last table."
    return text
