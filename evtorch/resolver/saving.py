"""A model as a folder: ``model.json`` and ``model.safetensors``."""

from dataclasses import asdict
from pathlib import Path

from evtorch import storage
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Compute
from evtorch.resolver.model import Model, Support
from evtorch.resolver.semantic.model import SemanticModel
from evtorch.resolver.settings import RULES, Design, ModelSettings, SemanticSettings
from evtorch.trees import Trees

_TASK = "events"
_PARTS = "ranker", "detector"


def save_model(model: Model, folder: Path) -> None:
    design, arrays = model.design, {}
    header = {"task": _TASK, **asdict(design), "threshold": model.threshold}
    if (support := model.support) is not None:
        trees = support.trees.compact()
        header["support"] = {
            "columns": support.columns,
            "intercept": support.intercept,
            "fixed_pairs": list(support.fixed_pairs),
            "vocabulary": trees.vocabulary,
        }
        arrays = {
            "vectors": support.vectors,
            "coef": support.coef,
            "tree_label": trees.label.astype("i4"),
            "tree_depth": trees.depth.astype("i4"),
            "tree_index": support.tree_index,
        }
    if isinstance(model, SemanticModel):
        arrays["mix"] = model.mix
        for part in _PARTS:
            arrays |= {f"{part}/{name}": each for name, each in getattr(model, part).items()}
    storage.write_model(folder, header, arrays)


def load_model(folder: Path, compute: Compute) -> Model:
    """Open a model that was saved on any device."""
    with storage.reading_model(folder, _TASK) as (header, arrays):
        semantic = header["model"]["semantic"] and SemanticSettings(**header["model"]["semantic"])
        settings = ModelSettings(**header["model"] | {"semantic": semantic})
        design = Design(settings, tuple(header["features"]), header["entities"])
        support = None
        if design.model.kind not in RULES:
            saved = header["support"]
            label, depth = arrays["tree_label"].astype("i8"), arrays["tree_depth"].astype("i8")
            support = Support(
                columns=saved["columns"],
                vectors=arrays["vectors"],
                coef=arrays["coef"],
                trees=Trees(saved["vocabulary"], label, depth),
                tree_index=arrays["tree_index"],
                intercept=float(saved["intercept"]),
                fixed_pairs=FixedPairs((noun, verb, "") for noun, verb in saved["fixed_pairs"]),
            )
        if semantic:
            ranker, detector = (
                {
                    key.partition("/")[2]: each
                    for key, each in arrays.items()
                    if key.startswith(part)
                }
                for part in _PARTS
            )
            threshold = float(header["threshold"])
            return SemanticModel(
                design, support, threshold, compute, ranker, detector, arrays["mix"]
            )
        return Model(design, support, float(header["threshold"]), compute)
