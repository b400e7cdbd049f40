"""The answers. Nothing that builds a feature or a tree imports this."""

from evtorch.corpus import Document


def gold_links(document: Document) -> dict[int, frozenset[int]]:
    """From the head of each non-pronoun mention in a chain with verbs, to those verbs."""
    links: dict[int, frozenset[int]] = {}
    for chain in document.chains:
        if verbs := frozenset(span[0] for span in chain if document.is_verb(span)):
            for span in chain:
                if not document.is_verb(span) and not document.is_pronoun(span):
                    head = document.head(span)
                    links[head] = verbs | links.get(head, frozenset())
    return links
