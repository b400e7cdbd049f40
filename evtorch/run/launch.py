"""Hydra's side of a run. It loads no tensor library, so a mistyped key fails at once."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import CompactHydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evtorch.errors import EvtorchError
from evtorch.storage import cache_home, digest

log = logging.getLogger(__name__)

# The settings that decide a run's results.
DECISIVE = (
    "data",
    "eval",
    "model",
    "seed",
    "entities",
    "train_share",
    "extra",
    "features",
    "without",
)

_PATHS = ("data.root", "cache_dir", "model.semantic.encoder", "hydra.run.dir", "hydra.sweep.dir")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def decisive(config: DictConfig) -> dict[str, Any]:
    nodes = {key: config[key] for key in DECISIVE}
    return {
        key: OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node
        for key, node in nodes.items()
    }


def data_config(name: str) -> DictConfig:
    """What ``data=name`` gives, inside a run or outside one."""
    path = CONF / "data" / f"{name}.yaml"
    if not path.is_file():
        names = sorted(each.stem for each in path.parent.iterdir())
        raise EvtorchError(f"a corpus must be one of {', '.join(names)}; not {name!r}")
    own: Any = OmegaConf.load(path)
    bases = [data_config(base) for base in own.pop("defaults", []) if base != "_self_"]
    return cast(DictConfig, OmegaConf.merge(*bases, own))


def _digest(_root_: DictConfig) -> str:
    return digest(decisive(_root_))[:10]


OmegaConf.register_new_resolver("settings_digest", _digest, replace=True)
OmegaConf.register_new_resolver("evtorch_cache", lambda: str(cache_home() / "work"), replace=True)


def job(config: DictConfig) -> float | None:
    """One run. The result, which a sweeper may maximise, is measured inside the training folds."""
    from evtorch.run.job import run

    context = HydraConfig.get()
    name = str(context.runtime.choices["experiment"])
    try:
        return run(config, name, Path(context.runtime.output_dir))
    except EvtorchError as error:
        # A sweep carries on, and raises only its first failure when it ends.
        if context.mode == hydra.types.RunMode.MULTIRUN:
            log.error("This job failed: %s", error)
        raise


def main() -> None:
    """Run what the command line asks for."""
    sys.argv[1:] = map(_as_meant, sys.argv[1:])
    with plain_errors():
        hydra.main(str(CONF), "config", version_base="1.3")(job)()


def _as_meant(argument: str) -> str:
    """Quote a path that Hydra's grammar would refuse, as it does one with "=" or an accent."""
    key, _, value = argument.partition("=")
    if key in _PATHS:
        try:
            OverridesParser.create().parse_overrides([argument])
        except OverrideParseException:
            return f"{key}={QuotedString(value, Quote.single).with_quotes()}"
    return argument


@contextmanager
def plain_errors() -> Iterator[None]:
    """Exit with a message and no traceback if the fault is the input's or the system's."""
    if os.environ.get("HYDRA_FULL_ERROR"):
        yield
        return
    # This makes Hydra raise its errors instead of printing them.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        yield
    except (EvtorchError, OSError) as error:
        sys.exit(f"error: {error}")
    except (CompactHydraException, OmegaConfBaseException) as error:
        sys.exit(f"error: {_explain(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        del os.environ["HYDRA_FULL_ERROR"]


def _explain(error: BaseException) -> str:
    cause: Any = error.__cause__ or error
    parent, key = getattr(cause, "parent_node", None), getattr(cause, "key", None)
    if isinstance(parent, DictConfig) and key not in parent.keys():  # noqa: SIM118
        valid = [str(name) for name in parent if name != "hydra"]
        if "." not in cause.full_key:
            valid += sorted({path.name for path in CONF.iterdir() if path.is_dir()} - set(valid))
        return f"there is no setting {cause.full_key}; the valid ones there are {', '.join(valid)}"
    if isinstance(error, OverrideParseException):
        return f"cannot read {error.override!r} as key=value: {error}"
    if isinstance(error, OmegaConfBaseException):
        return f"{cause.full_key}: {str(error).splitlines()[0]}"
    return str(error).partition("Config search path")[0].strip()
