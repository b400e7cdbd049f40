"""Any of the six detectors: its settings, training, scoring and folder."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from evtorch import storage
from evtorch.errors import EvtorchError, check_choice
from evtorch.kernels import Compute
from evtorch.nominalization import bayes, hmm, svm
from evtorch.nominalization.formats import Token, read_lines
from evtorch.nominalization.lexicon import as_seen, learn_lexicon
from evtorch.nominalization.text import Text
from evtorch.nominalization.vectors import token_vectors
from evtorch.storage import Cache
from evtorch.svm import DualSolver

CLASSIFIERS = ("classifier1", "classifier2", "classifier3")
KINDS = (*CLASSIFIERS, "hmm1", "hmm2", "context_svm")
_TASK = "nominalization"


@dataclass
class DetectorSettings:
    """Each kind reads only its own. The defaults are in ``conf/model/``."""

    kind: str
    alpha: float = 0
    beta: float = 0
    gamma: float = 1
    C: float = 1
    positive_weight: float = 1
    tol: float = 1
    encoder: str | None = None
    layer: int = 1

    def __post_init__(self) -> None:
        check_choice("model.kind", self.kind, KINDS)
        weights = self.alpha, self.beta, self.gamma
        if not (min(weights) >= 0 and abs(sum(weights) - 1) < 1e-6):
            raise EvtorchError(f"alpha, beta and gamma must be shares of 1, not {weights}")

    def text(self, sentences: list[list[Token]], run: int, compute: Compute, cache: Cache) -> Text:
        """Sentences as this kind of detector needs them, in parts of ``run``."""
        text = Text.of(sentences, run)
        if self.encoder is None or not len(text.verbs):
            return text
        vectors = token_vectors(sentences, self.encoder, self.layer, compute.device, cache)
        return replace(text, vectors=vectors)


@dataclass(frozen=True)
class Detector:
    """``tagset`` is that of its corpus: ``"sinica"`` or ``"peoples_daily"``."""

    settings: DetectorSettings
    tagset: str
    arrays: storage.Arrays
    compute: Compute = field(default_factory=Compute)

    @classmethod
    def train(
        cls,
        text: Text,
        settings: DetectorSettings,
        tagset: str,
        compute: Compute,
        drive: Callable[[DualSolver], None],
    ) -> "Detector":
        if len(np.unique(text.nominal[text.verbs])) < 2:
            raise EvtorchError("training needs both plain and nominalised verbs")
        lexicon, text = learn_lexicon(text)
        if settings.kind in CLASSIFIERS:
            arrays = bayes.fit(text)
        elif settings.kind == "context_svm":
            costs = settings.C, settings.C * settings.positive_weight
            arrays = svm.fit(text, costs, settings.tol, compute, drive)
        else:
            arrays = hmm.fit(text, per_class=settings.kind == "hmm2")
        return cls(settings, tagset, {"lexicon": lexicon, **arrays}, compute)

    def scores(self, text: Text) -> np.ndarray:
        """``[verbs]``, above 0 for a nominalised one."""
        settings, text = self.settings, as_seen(text, self.arrays["lexicon"])
        if not len(text.verbs):
            return np.zeros(0)
        if settings.kind in CLASSIFIERS:
            return bayes.score(self.arrays, text, (settings.alpha, settings.beta, settings.gamma))
        if settings.kind == "context_svm":
            return svm.score(self.arrays, text)
        return hmm.score(self.arrays, text, settings.kind == "hmm2", self.compute.device)

    def mark(self, path: Path, encoding: str) -> list[str]:
        """A file's lines, with this model's marks in place of any that it had."""
        lines = list(read_lines(path, self.tagset, encoding))
        text = self.settings.text([line.tokens for _, line in lines], 1, self.compute, Cache(None))
        verdicts = iter(self.scores(text) > 0)
        return [
            " ".join(
                marked if token.is_verb and next(verdicts) else plain
                for token, (plain, marked) in zip(line.tokens, line.written, strict=True)
            )
            or original
            for original, line in lines
        ]

    def save(self, folder: Path) -> None:
        header = {"task": _TASK, "model": asdict(self.settings), "tagset": self.tagset}
        storage.write_model(folder, header, self.arrays)

    @classmethod
    def load(cls, folder: Path) -> "Detector":
        with storage.reading_model(folder, _TASK) as (header, arrays):
            return cls(DetectorSettings(**header["model"]), header["tagset"], arrays)
