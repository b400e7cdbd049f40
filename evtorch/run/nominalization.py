"""A run that detects nominalised verbs in Chinese."""

from hashlib import sha256
from pathlib import Path

import numpy as np

from evtorch.corpus.download import default_root
from evtorch.errors import EvtorchError, check_choice
from evtorch.evaluation import make_folds
from evtorch.evaluation.results import FoldResult
from evtorch.nominalization.detector import Detector
from evtorch.nominalization.formats import SAMPLE, read_lines
from evtorch.resolver.training import FINAL, Driver
from evtorch.run.experiment import Experiment, Loaded, timed
from evtorch.run.settings import DataSettings, NominalizationSettings
from evtorch.storage import Cache

# Labels are unevenly spread, so folds are made of shuffled runs of this many sentences.
_RUN, _SAMPLE_RUN = 50, 3


class NominalizationExperiment(Experiment):
    settings: NominalizationSettings

    def load(self) -> Loaded:
        settings, data = self.settings, self.settings.data
        check_choice("data", data.name, ("sample", "sinica", "sinica_corpus", "peoples_daily"))
        if settings.eval.name == "test":
            raise EvtorchError("these corpora have no test sets; use eval=cv")
        self.tagset = "peoples_daily" if data.name == "peoples_daily" else "sinica"
        with timed(self.seconds, "read"):
            lines = (
                own for path in _files(data) for own in read_lines(path, self.tagset, data.encoding)
            )
            sentences = [line.tokens for _, line in lines if line.tokens]
            self.words = [token.word for tokens in sentences for token in tokens]
        with timed(self.seconds, "prepare"):
            run, cache = _SAMPLE_RUN if data.name == "sample" else _RUN, Cache(settings.cache_dir)
            self.text = text = settings.model.text(sentences, run, self.compute, cache)
        self.parts = list(map(str, np.unique(text.part)))
        counts = {"sentences": len(sentences), "tokens": len(self.words), "verbs": len(text.verbs)}
        content = text.word, text.tag, text.nominal, text.sentence
        digest = sha256(b"".join(each.tobytes() for each in content)).hexdigest()
        folds = make_folds(self.parts, settings.eval.folds, settings.seed)
        return Loaded(folds, set(), digest, counts, {"model": settings.model.kind})

    def train(self, held: set[str], driver: Driver) -> tuple[Detector, float, None]:
        text = self.text[~self._within(self.left_out(self.parts, held))]
        given = text, self.settings.model, self.tagset, self.compute
        return Detector.train(*given, lambda solver: driver(solver, FINAL)), 0.0, None

    def score(self, model: Detector, held: set[str], result: FoldResult) -> None:
        tokens = self._within(held)
        verbs, scores = np.flatnonzero(tokens & self.text.is_verb), model.scores(self.text[tokens])
        gold, found, part = self.text.nominal[verbs], scores > 0, self.text.part[verbs]
        result.right_margins.extend(scores[gold].tolist())
        result.wrong_margins.extend(scores[~gold].tolist())
        for name in sorted(held, key=int):
            own = part == int(name)
            result.documents[name] = [int(each[own].sum()) for each in (gold & found, found, gold)]
        for token, score in zip(verbs[found].tolist(), scores[found].tolist(), strict=True):
            place = {"doc": str(self.text.part[token]), "verb": token}
            result.links.append(place | {"verb_text": self.words[token], "score": score})

    def save(self, model: Detector) -> None:
        model.save(self.folder.model)

    def _within(self, parts: set[str]) -> np.ndarray:
        return np.isin(self.text.part, list(map(int, parts)))


def _files(data: DataSettings) -> list[Path]:
    if data.name == "sample":
        return [SAMPLE]
    if data.root is None:
        # Every run loads this module, and only this needs NLTK.
        import nltk

        homes = (Path(home, "corpora", "sinica_treebank") for home in nltk.data.path)
        folders = [default_root("sinica_treebank"), *homes]
        if not (found := [path for each in folders if (path := each / "parsed").is_file()]):
            raise EvtorchError("no Sinica Treebank; run: python -m nltk.downloader sinica_treebank")
        return found[:1]
    root = Path(data.root).expanduser()
    if not root.is_dir():
        return [root]
    if data.name == "sinica":
        return [root / "parsed"]
    return sorted(path for path in root.rglob("[!.]*") if path.is_file())
