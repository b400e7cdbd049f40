"""The answers. Nothing that builds a feature or a tree imports this."""

import numpy as np

from evtorch.corpus import Document
from evtorch.instances.mentions import Mentions

# From an anaphor's head to the verbs of its chain.
Links = dict[int, frozenset[int]]
# From an anaphor's place among the mentions to which of the ``[verbs]`` are right.
Antecedents = dict[int, np.ndarray]


def gold_links(document: Document, pronouns: bool = False) -> Links:
    """The links of the noun phrases, or else those of the pronouns."""
    links: Links = {}
    for chain in document.chains:
        if verbs := frozenset(document.head(span) for span in chain if document.is_verb(span)):
            for span in chain:
                if not document.is_verb(span) and document.is_pronoun(span) == pronouns:
                    head = document.head(span)
                    links[head] = verbs | links.get(head, frozenset())
    return links


def antecedents(mentions: Mentions) -> Antecedents:
    """The links of the gold anaphors that are among the mentions."""
    links = [gold_links(mentions.document, pronouns) for pronouns in (False, True)]
    heads = zip(mentions.anaphors.head.tolist(), mentions.pronoun.tolist(), strict=True)
    verbs = (links[pronoun].get(head) for head, pronoun in heads)
    return {at: np.isin(mentions.verbs.head, [*own]) for at, own in enumerate(verbs) if own}
