"""A model's settings. Their defaults and meanings are in ``conf/model/``."""

from dataclasses import dataclass

from evtorch.errors import EvtorchError, check_choice
from evtorch.instances import fixed_pairs
from evtorch.instances.cues import CUES
from evtorch.instances.entities import ENTITIES
from evtorch.instances.expansion import EXPANSIONS
from evtorch.instances.features import FEATURES
from evtorch.kernels import FlatKernel, TreeKernel
from evtorch.kernels.flat import KINDS

RULES = ("nearest_verb", "same_root")
FEATURE_NAMES = (*FEATURES, fixed_pairs.NAME)
SEMANTIC_PARTS = (*CUES, "attention", "detector", "mining", "pronouns", "far")


@dataclass
class SemanticSettings:
    encoder: str
    layer: int
    related: int
    detector_C: float
    without: str | None

    def __post_init__(self) -> None:
        if self.without is not None:
            check_choice("model.semantic.without", self.without, SEMANTIC_PARTS)
        if not 0 < self.detector_C < float("inf"):
            raise EvtorchError(f"model.semantic.detector_C must be above 0, not {self.detector_C}")
        if self.layer < 1 or self.related < 0:
            raise EvtorchError("model.semantic.layer must be 1 or more, and related 0 or more")


@dataclass
class ModelSettings:
    kind: str
    flat: str
    tree: str
    C: float
    positive_weight: float
    bias: bool
    tol: float
    decay: float
    degree: int
    gamma: float
    window: int
    null_candidate: bool
    others_per_event: float
    verbs_inside: bool
    inner_folds: int
    semantic: SemanticSettings | None = None

    def __post_init__(self) -> None:
        check_choice("model.kind", self.kind, ("twin", "single", *RULES))
        check_choice("model.flat", self.flat, (*KINDS, "none"))
        check_choice("model.tree", self.tree, (*EXPANSIONS, "none"))
        for name in "C", "positive_weight", "tol", "decay", "degree", "gamma":
            if not 0 < getattr(self, name) < float("inf"):
                raise EvtorchError(f"model.{name} must be above 0, not {getattr(self, name)}")
        for name, least in ("window", 0), ("others_per_event", 0), ("inner_folds", 2):
            if not least <= (value := getattr(self, name)) < float("inf"):
                raise EvtorchError(f"model.{name} must be {least} or more, not {value}")
        if self.kind not in RULES and self.flat == self.tree == "none":
            raise EvtorchError("model.flat and model.tree are both 'none', which leaves no kernel")
        if self.semantic and (self.kind, self.flat) != ("twin", "linear"):
            raise EvtorchError("the semantic model needs model.kind=twin and model.flat=linear")
        if self.semantic and not self.null_candidate:
            raise EvtorchError("to learn from events alone, use model.semantic.without=detector")
        if self.kind == "twin" and self.bias:
            raise EvtorchError("the twin model has no bias, since f(a, b) must be -f(b, a)")

    def flat_kernel(self) -> FlatKernel:
        """With no flat features it still holds the constant that offsets the null candidate."""
        return FlatKernel("linear" if self.flat == "none" else self.flat, self.degree, self.gamma)

    def tree_kernel(self) -> TreeKernel:
        return TreeKernel(self.decay)


@dataclass(frozen=True)
class Design:
    """Everything that fixes how a document becomes instances."""

    model: ModelSettings
    features: tuple[str, ...]
    entities: str

    def __post_init__(self) -> None:
        check_choice("entities", self.entities, ENTITIES)
        for name in self.features:
            check_choice("a feature's name", name, FEATURE_NAMES)

    @property
    def semantic(self) -> SemanticSettings:
        assert self.model.semantic is not None
        return self.model.semantic
