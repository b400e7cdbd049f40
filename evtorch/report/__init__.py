"""Turns finished runs into tables, figures and one page."""

from pathlib import Path

from evtorch import storage
from evtorch.report import figures, formats, tables
from evtorch.report.runs import System, find_systems, main_condition

_MOST_CURVES = 8


def write_report(folder: Path, out: Path) -> list[str]:
    """Write the report on the runs under ``folder``. Gives a line about each that fell short."""
    systems, problems = find_systems(folder)
    introduction = "No run has finished all its folds."
    sections: list[formats.Section] = []
    if main := main_condition(systems):
        example = next(iter(main.values()))
        introduction = _introduce(example, others=len(systems) - len(main))
        sections += [*tables.corpus_tables(example), *tables.paper_tables(main, problems)]
        if curves := tables.learning_curves(main):
            sections += [figures.learning_curve(curves), tables.curve_table(curves)]
        whole = [each for role, each in main.items() if role.share == 1 and not role.without]
        best = sorted(whole or main.values(), key=lambda each: -each.metrics["f1"])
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
        f"{condition}, {system.fold_count} fold(s). Scores are for noun phrase anaphors, pooled "
        "over folds. Intervals are from a bootstrap over documents, and p is from a one-tailed "
        "paired t-test over the folds' F. The paper's figures are on OntoNotes 2.0."
    )
    if system.settings["data.name"] == "sample":
        text += " The sample is model-written and model-labelled, so its scores are no benchmark."
    if others:
        text += f" {others} run(s) under other settings appear only in the last table."
    return text
