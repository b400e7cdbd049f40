"""From Hydra's config to typed, checked values. The defaults are in ``conf/``."""

from dataclasses import dataclass, field, fields
from typing import Any, Self, cast

from omegaconf import DictConfig, OmegaConf

from evtorch.errors import EvtorchError, check_choice, check_encoding
from evtorch.nominalization.detector import DetectorSettings
from evtorch.resolver.settings import FEATURE_NAMES, Design, ModelSettings
from evtorch.run.launch import CONF


@dataclass
class DataSettings:
    name: str
    root: str | None = None
    url: str = ""
    parses: str = "gold"
    sources: list[str] = field(default_factory=list)
    encoding: str = "utf-8"
    encoder: str | None = None
    parser: str | None = None
    raw: bool = False
    related: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        if self.parser is None and (self.raw or self.name in ("ecbplus", "corefud")):
            raise EvtorchError("this needs a spaCy model, such as data.parser=en_core_web_md")


@dataclass
class EvalSettings:
    name: str
    folds: int = 1
    fold: int | None = None

    def __post_init__(self) -> None:
        check_choice("eval.name", self.name, ("cv", "test"))
        if self.fold is not None and not 0 <= self.fold < self.folds:
            raise EvtorchError(f"eval.fold must be from 0 to {self.folds - 1}, not {self.fold}")


@dataclass
class TrainerSettings:
    accelerator: str
    jobs: int
    max_steps: int
    checkpoint_seconds: float

    def __post_init__(self) -> None:
        check_choice("trainer.accelerator", self.accelerator, ("auto", "cpu", "gpu", "cuda"))
        if min(self.jobs, self.max_steps) < 1:
            raise EvtorchError("trainer.jobs and trainer.max_steps must be 1 or more")


@dataclass
class CommonSettings:
    data: DataSettings
    eval: EvalSettings
    trainer: TrainerSettings
    logger: dict[str, Any] | None
    seed: int
    train_share: float
    backend: str
    memory_mb: float
    save_model: bool
    cache_dir: str | None

    @classmethod
    def of(cls, config: DictConfig) -> Self:
        values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        own: Any = {"logger": None, **cls._own(values)}
        typed = OmegaConf.merge(OmegaConf.structured(cls), own)
        return cast(Self, OmegaConf.to_object(typed))

    @classmethod
    def _own(cls, values: dict[str, Any]) -> dict[str, Any]:
        return values

    def __post_init__(self) -> None:
        if not 0 < self.train_share <= 1:
            raise EvtorchError(f"train_share must be above 0 and at most 1, not {self.train_share}")
        if self.seed < 0:
            raise EvtorchError(f"seed must be 0 or more, not {self.seed}")


@dataclass
class NominalizationSettings(CommonSettings):
    model: DetectorSettings

    @classmethod
    def _own(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Without the settings for event links, which must have been left as they were."""
        others = {each.name for each in fields(RunSettings)} - {each.name for each in fields(cls)}
        defaults: Any = OmegaConf.to_container(OmegaConf.load(CONF / "config.yaml"))
        for key in sorted(key for key in others if values[key] != defaults[key]):
            raise EvtorchError(
                f"{key} is a setting for event links, and this model has no use for it"
            )
        return {key: value for key, value in values.items() if key not in others}


@dataclass
class RunSettings(CommonSettings):
    model: ModelSettings
    entities: str
    extra: list[str]
    features: dict[str, bool]
    without: str | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.data.name in self.extra:
            raise EvtorchError(f"extra must not name the run's own corpus, {self.data.name}")
        if self.without is not None:
            check_choice("without", self.without, FEATURE_NAMES)

    @property
    def design(self) -> Design:
        features = tuple(name for name, on in self.features.items() if on and name != self.without)
        design = Design(self.model, features, self.entities)
        return Design(self.model, (), self.entities) if self.model.flat == "none" else design
