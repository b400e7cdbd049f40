"""A document with everything worked out that no fold changes."""

from functools import cached_property

import numpy as np

from evtorch.corpus import Document
from evtorch.instances import fixed_pairs
from evtorch.instances.entities import ENTITIES
from evtorch.instances.evidence import Evidence
from evtorch.instances.expansion import Expander
from evtorch.instances.features import STEP, Columns, in_steps, measure
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.instances.mentions import Mentions
from evtorch.kernels import Compute
from evtorch.resolver.pair_trees import PairTrees, measure_trees
from evtorch.resolver.settings import Design
from evtorch.storage import Cache


class Prepared:
    """Features and trees for every (anaphor, verb) pair of a document."""

    def __init__(self, document: Document, design: Design, compute: Compute, cache: Cache) -> None:
        self.document, self.design, self.compute, self.cache = document, design, compute, cache
        self.mentions = mentions = Mentions(document, pronouns=design.model.semantic is not None)
        self.allowed = ~mentions.inside | design.model.verbs_inside
        self.has_pairs = bool(self.allowed.any())
        self.features: Columns = {}
        self._trees: dict[tuple[int, int], str] = {}
        if self.has_pairs:
            entities = ENTITIES[design.entities](mentions)
            self.key = [document.digest, mentions.shape] if cache.folder else []
            self.features = cache.get(
                ["features", self.key, entities], lambda: measure(Evidence(mentions, entities))
            )

    @cached_property
    def pair_trees(self) -> PairTrees | None:
        settings, mentions = self.design.model, self.mentions
        if settings.tree == "none" or not self.has_pairs:
            return None
        kernel = settings.tree_kernel().to(**vars(self.compute))
        key = [settings.tree, settings.decay, settings.verbs_inside, repr(self.compute)]
        allowed = ~mentions.inside | settings.verbs_inside
        arrays = self.cache.get(
            ["trees", self.key, *key],
            lambda: measure_trees(mentions, allowed, settings.tree, kernel),
        )
        return PairTrees(arrays, mentions, settings.tree, self.compute)

    def columns(self, known: FixedPairs, training: bool) -> Columns:
        """The chosen flat features as ``[anaphors, verbs]`` views, in whole numbers of ``STEP``."""
        columns = dict(self._chosen)
        if fixed_pairs.NAME in self.design.features:
            columns[fixed_pairs.NAME] = in_steps(known.column(self.mentions, hide_own=training))
        return columns

    @cached_property
    def _chosen(self) -> Columns:
        # The constant sets how far real candidates lie from the null one.
        columns = {"constant": in_steps(np.ones(1, bool))}
        for name, values in sorted(self.features.items()):
            feature, column = name.split("/")
            if feature in self.design.features:
                columns[column] = values
        return {name: np.broadcast_to(each, self.mentions.shape) for name, each in columns.items()}

    def vectors(
        self, pairs: list[tuple[int, int]], known: FixedPairs, training: bool
    ) -> np.ndarray:
        """``[pairs, columns]`` the flat features of some pairs."""
        cells = tuple(np.transpose(pairs))
        return np.stack([each[cells] for each in self.columns(known, training).values()], 1) * STEP

    def trees(self, pairs: list[tuple[int, int]]) -> list[str]:
        """The expansion trees of some pairs. Folds ask for much the same ones."""
        if missing := [pair for pair in pairs if pair not in self._trees]:
            expander = Expander(self.document, self.design.model.tree)
            anaphors, verbs = self.mentions.anaphors.nodes, self.mentions.verbs.nodes
            for anaphor, verb in missing:
                self._trees[anaphor, verb] = expander.tree(anaphors[anaphor], verbs[verb])
        return [self._trees[pair] for pair in pairs]
