"""Grammatical roles (Table 2) from a tree's shape, since CoNLL-2012 trees have no ``-SBJ``."""

from itertools import pairwise

from evtorch.corpus import Node

_CLAUSES = frozenset({"S", "SQ", "SINV", "SBARQ", "FRAG"})


def in_main_clause(node: Node) -> bool:
    """Whether the way down from the root enters no clause but a conjunct of the main one."""
    for child, parent in pairwise(node.path()):
        if child.label in ("SBAR", "RRC"):
            return False
        if child.label == "VP" and parent.label not in _CLAUSES and parent.label != "VP":
            return False
        if child.label in _CLAUSES and (parent.label not in _CLAUSES or _has_predicate(parent)):
            return False
    return True


def is_subject(node: Node) -> bool:
    """The last noun phrase before its clause's verb phrase, or the first after an inverted one."""
    node = _whole(node)
    if node.parent is None or node.parent.label not in _CLAUSES:
        return False
    siblings = [each for each in node.parent.children if each.label in ("NP", "VP")]
    if node.parent.label in ("SQ", "SINV"):
        return node is next((each for each in siblings if each.label == "NP"), None)
    return any(each is node and after.label == "VP" for each, after in pairwise(siblings))


def is_object(node: Node) -> bool:
    parent = _whole(node).parent
    return parent is not None and parent.label == "VP"


def is_auxiliary(verb: Node) -> bool:
    """Followed by the verb phrase that it supports, as "has" is in "has left"."""
    siblings = () if verb.parent is None else verb.parent.children
    if any(each.label == "CC" for each in siblings):
        return False
    return any(each.label == "VP" and each.start > verb.start for each in siblings)


def _has_predicate(clause: Node) -> bool:
    return any(child.label == "VP" for child in clause.children)


def _whole(node: Node) -> Node:
    """A conjunct has the role of its coordination."""
    while (parent := node.parent) is not None and parent.label == "NP":
        if parent.head != node.head and all(each.label != "CC" for each in parent.children):
            break
        node = parent
    return node
