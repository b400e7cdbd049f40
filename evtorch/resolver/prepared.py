"""A document with everything worked out that no fold changes."""

from functools import cached_property

import numpy as np

from evtorch.corpus import Document
from evtorch.instances import fixed_pairs
from evtorch.instances.entities import ENTITIES
from evtorch.instances.evidence import Evidence
from evtorch.instances.expansion import Expander
from evtorch.instances.features import FEATURES, Columns
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.instances.mentions import Mentions
from evtorch.kernels import Compute
from evtorch.resolver.pair_trees import PairTrees
from evtorch.resolver.settings import Design
from evtorch.storage import Cache


class Prepared:
    """Features and trees for every (anaphor, verb) pair of a document."""

    def __init__(self, document: Document, design: Design, compute: Compute, cache: Cache) -> None:
        self.document, self.design = document, design
        self.mentions = mentions = Mentions(document)
        self.allowed = ~mentions.inside | design.model.verbs_inside
        self.has_pairs = bool(self.allowed.any())
        self._columns: Columns = {"constant": np.ones((1, 1), bool)}
        self._trees: dict[tuple[int, int], str] = {}
        self.pair_trees = None
        if not self.has_pairs:
            return
        evidence = Evidence(mentions, ENTITIES[design.entities](mentions))
        for name in design.features:
            if name != fixed_pairs.NAME:
                self._columns |= FEATURES[name](evidence)
        if design.model.tree != "none":
            kernel = design.model.tree_kernel().to(**vars(compute))
            self.pair_trees = PairTrees(mentions, self.allowed, design.model.tree, kernel)

    def columns(self, known: FixedPairs, training: bool) -> Columns:
        """Every flat feature, as an ``[anaphors, verbs]`` view."""
        columns = dict(self._broadcast)
        if fixed_pairs.NAME in self.design.features:
            columns[fixed_pairs.NAME] = known.column(self.mentions, hide_own=training)
        return columns

    @cached_property
    def _broadcast(self) -> Columns:
        shape = self.mentions.shape
        return {name: np.broadcast_to(column, shape) for name, column in self._columns.items()}

    def trees(self, pairs: list[tuple[int, int]]) -> list[str]:
        """The expansion trees of some pairs. Folds ask for much the same ones."""
        if missing := [pair for pair in pairs if pair not in self._trees]:
            expander = Expander(self.document, self.design.model.tree)
            anaphors, verbs = self.mentions.anaphors.nodes, self.mentions.verbs.nodes
            for anaphor, verb in missing:
                self._trees[anaphor, verb] = expander.tree(anaphors[anaphor], verbs[verb])
        return [self._trees[pair] for pair in pairs]
