"""A run that links event phrases to verbs."""

from tqdm import tqdm

from evtorch import storage
from evtorch.evaluation import make_folds
from evtorch.evaluation.results import FoldResult
from evtorch.resolver.model import Model
from evtorch.resolver.saving import save_model
from evtorch.resolver.semantic.prepared import prepare
from evtorch.resolver.semantic.training import SemanticTrainer
from evtorch.resolver.training import Driver, Trainer
from evtorch.resolver.training_set import Labelled
from evtorch.run.corpora import read_corpus, read_extras
from evtorch.run.experiment import Experiment, Loaded, timed
from evtorch.run.scoring import score_document
from evtorch.run.settings import RunSettings
from evtorch.run.statistics import corpus_statistics


class EventExperiment(Experiment):
    settings: RunSettings

    def load(self) -> Loaded:
        settings, protocol, design = self.settings, self.settings.eval, self.settings.design
        cache = storage.Cache(settings.cache_dir)
        with timed(self.seconds, "read"):
            corpus = read_corpus(settings.data, protocol.name == "test", cache)
            sources = [corpus.train + corpus.test, *read_extras(settings, cache)]
        tested = {document.group for document in corpus.test}
        groups = (document.group for document in corpus.train)
        folds = [tested] if tested else make_folds(groups, protocol.folds, settings.seed)

        queue = [(source, each) for source, own in enumerate(sources) for each in own]
        with timed(self.seconds, "prepare"):
            self.documents = [
                Labelled(prepare(document, design, self.compute, cache), settings.seed, source)
                for source, document in tqdm(queue, "Preparing", disable=None, leave=False)
            ]
        self.own = self.documents[: len(sources[0])]
        content = [[each.digest, each.chains, sorted(each.heads.items())] for _, each in queue]
        statistics, condition = corpus_statistics(self.own), {"entities": settings.entities}
        return Loaded(folds, tested, storage.digest(content), statistics, condition)

    def train(self, held: set[str], driver: Driver) -> tuple[Model, float, float | None]:
        """A held document stays out in every corpus that has it."""
        settings, unused = self.settings, self.left_out((each.group for each in self.own), held)
        kind = SemanticTrainer if settings.model.semantic else Trainer
        trainer = kind(settings.design, self.compute, driver, settings.seed)
        model, f1 = trainer.train([each for each in self.documents if each.group not in unused])
        return model, model.threshold, f1

    def score(self, model: Model, held: set[str], result: FoldResult) -> None:
        for each in self.own:
            if each.group in held:
                score_document(model, each, result)

    def save(self, model: Model) -> None:
        save_model(model, self.folder.model)
