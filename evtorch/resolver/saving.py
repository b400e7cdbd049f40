"""A model as a folder: ``model.json`` and ``model.safetensors``."""

from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from evtorch import storage
from evtorch.errors import EvtorchError
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Compute
from evtorch.resolver.model import Model, Support
from evtorch.resolver.semantic.model import SemanticModel
from evtorch.resolver.settings import RULES, Design, ModelSettings, SemanticSettings
from evtorch.trees import Trees

FORMAT_VERSION = 1


def save_model(model: Model, folder: Path) -> None:
    design, arrays = model.design, {}
    header = {"format_version": FORMAT_VERSION, **asdict(design), "threshold": model.threshold}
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
        header["weights"] = list(model.weights)
        arrays |= {f"weights/{name}": values for name, values in model.weights.items()}
    with storage.replacing(folder) as scratch:
        storage.write_arrays(scratch / "model.safetensors", arrays)
        storage.write_json(scratch / "model.json", {**header, "sha256": _checksum(scratch)})


def load_model(folder: Path, compute: Compute) -> Model:
    """Open a model that was saved on any device."""
    try:
        header = storage.read_json(folder / "model.json")
        if header["format_version"] > FORMAT_VERSION:
            raise EvtorchError(
                f"{folder} has format version {header['format_version']}, and this evtorch reads "
                f"up to {FORMAT_VERSION}; upgrade evtorch"
            )
        if header["sha256"] != _checksum(folder):
            raise EvtorchError(f"{folder / 'model.safetensors'} is damaged: its checksum differs")
        semantic = header["model"]["semantic"] and SemanticSettings(**header["model"]["semantic"])
        settings = ModelSettings(**header["model"] | {"semantic": semantic})
        design = Design(settings, tuple(header["features"]), header["entities"])
        support = None
        if design.model.kind not in RULES:
            saved, arrays = header["support"], storage.read_arrays(folder / "model.safetensors")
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
            weights = {name: arrays[f"weights/{name}"] for name in header["weights"]}
            return SemanticModel(design, support, float(header["threshold"]), compute, weights)
        return Model(design, support, float(header["threshold"]), compute)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise EvtorchError(
            f"{folder} is not a model: it lacks {Path(error.filename).name}"
        ) from None
    except (KeyError, TypeError) as error:
        raise EvtorchError(f"{folder / 'model.json'} is damaged: {error!r}") from None


def _checksum(folder: Path) -> str:
    return sha256((folder / "model.safetensors").read_bytes()).hexdigest()
