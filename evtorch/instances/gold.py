"""The answers. Nothing that builds a feature or a tree imports this."""

from evtorch.corpus import Document

# From an anaphor's head to the verbs of its chain.
Links = dict[int, frozenset[int]]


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
