"""The flat features of section 2.2, under their names in Table 6.

A feature gives named columns that broadcast to ``[anaphors, verbs]``, from 0 to about 1.
"""

from collections.abc import Callable, Iterable

import numpy as np

from evtorch.instances import roles, wordnet
from evtorch.instances.evidence import Evidence

Columns = dict[str, np.ndarray]

# A value is stored in one byte, since a corpus has many millions of pairs.
STEP = 1 / 60

_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})


def morph(evidence: Evidence) -> Columns:
    return {"Morph": evidence.by_pair(evidence.same_root)}


def synonym(evidence: Evidence) -> Columns:
    return {"Synonym": evidence.by_pair(evidence.synonymy) / np.float32(3)}


def named_entity(evidence: Evidence) -> Columns:
    return {"NE": evidence.named[evidence.anaphors.head, None]}


def context_similarity(evidence: Evidence) -> Columns:
    lemmas, tags = evidence.mentions.lemmas, evidence.document.tags
    forms: list[frozenset[str]] = [frozenset()] * len(lemmas)
    for token in evidence.content:
        word = lemmas[token]
        forms[token] = wordnet.roots(word) if tags[token].startswith("NN") else frozenset({word})
    return {"Cont_Sim": _damped(evidence.shared_context(forms), 5)}


def context_coreference(evidence: Evidence) -> Columns:
    chains: list[list[int]] = [[] for _ in evidence.document.words]
    for number, heads in enumerate(evidence.entities):
        for head in heads:
            chains[head].append(number)
    return {"Cont_Coref": evidence.shared_context(chains) > 0}


def antecedent_morph(evidence: Evidence) -> Columns:
    return {"Ante_Morph": evidence.by_pair(evidence.of_antecedents(evidence.same_root))}


def antecedent_synonym(evidence: Evidence) -> Columns:
    best = evidence.of_antecedents(evidence.synonymy)
    return {"Ante_Syn": evidence.by_pair(best) / np.float32(3)}


def antecedent_named_entity(evidence: Evidence) -> Columns:
    return {"Ante_NE": evidence.of_antecedents(evidence.named)[evidence.anaphors.head, None]}


def grammatical_role(evidence: Evidence) -> Columns:
    nodes = evidence.anaphors.nodes
    main = _per_anaphor(map(roles.in_main_clause, nodes))
    subject = _per_anaphor(map(roles.is_subject, nodes))
    complement = _per_anaphor(map(roles.is_object, nodes))
    main_verb = np.fromiter(map(roles.in_main_clause, evidence.verbs.nodes), bool)[None]
    # An auxiliary heads no clause, so it has neither role.
    lexical = ~np.fromiter(map(roles.is_auxiliary, evidence.verbs.nodes), bool)
    return {
        "Sbj_Main": subject & main,
        "Sbj_Sub": subject & ~main,
        "Obj_Main": complement & main,
        "Obj_Sub": complement & ~main,
        "Main": lexical & main_verb,
        "Sub": lexical & ~main_verb,
    }


def position(evidence: Evidence) -> Columns:
    mentions, anaphors = evidence.mentions, evidence.anaphors
    heads = [node.head for node in mentions.phrases]
    start, end = (np.searchsorted(heads, edge)[:, None] for edge in (anaphors.start, anaphors.end))
    before, after = (
        np.searchsorted(heads, edge) for edge in (evidence.verbs.start, evidence.verbs.end)
    )
    return {
        "SentDist": _damped(abs(mentions.sentence_gap), 10),
        "PhraseDist": _damped(np.maximum(start - after, before - end).clip(0), 50),
        "WordDist": _damped(mentions.words_between, 200),
    }


def definite(evidence: Evidence) -> Columns:
    """Opened by "the", or having a possessor."""
    words, tags = evidence.mentions.lemmas, evidence.document.tags
    flags = (
        "the" in words[node.start : node.start + 2]
        or bool({"PRP$", "POS"} & {*tags[node.start : node.head]})
        for node in evidence.anaphors.nodes
    )
    return {"NP_Def": _per_anaphor(flags)}


def demonstrative(evidence: Evidence) -> Columns:
    words = evidence.mentions.lemmas
    return {"NP_Demo": _per_anaphor(words[at] in _DEMONSTRATIVES for at in evidence.anaphors.start)}


def first_in_sentence(evidence: Evidence) -> Columns:
    first = {}
    for node in sorted(evidence.mentions.phrases, key=lambda node: (-node.start, node.end)):
        first[evidence.mentions.sentence_of[node.start]] = node
    firsts = set(first.values())
    return {"NP_First": _per_anaphor(node in firsts for node in evidence.anaphors.nodes)}


def measure(evidence: Evidence) -> Columns:
    """Every feature's columns, named ``feature/column``, as whole numbers of ``STEP``."""
    return {
        f"{name}/{column}": in_steps(values)
        for name, feature in FEATURES.items()
        for column, values in feature(evidence).items()
    }


def in_steps(values: np.ndarray) -> np.ndarray:
    if values.dtype == bool:
        return values * np.uint8(1 / STEP)
    return (values / STEP).round().clip(0, 255).astype(np.uint8)


def _per_anaphor(flags: Iterable[bool]) -> np.ndarray:
    return np.fromiter(flags, bool)[:, None]


def _damped(counts: np.ndarray, one_at: int) -> np.ndarray:
    """A logarithm, so that a long distance does not swamp the vector when it is normalised."""
    return (np.log1p(np.arange(counts.max(initial=0) + 1)) / np.log1p(one_at)).astype("f4")[counts]


# Fixed_Pair depends on the training set, so ``fixed_pairs`` fills it in for each model.
FEATURES: dict[str, Callable[[Evidence], Columns]] = {
    "Morph": morph,
    "Synonym": synonym,
    "NE": named_entity,
    "Cont_Sim": context_similarity,
    "Cont_Coref": context_coreference,
    "Ante_Morph": antecedent_morph,
    "Ante_Syn": antecedent_synonym,
    "Ante_NE": antecedent_named_entity,
    "Gram_Role": grammatical_role,
    "Position": position,
    "NP_Def": definite,
    "NP_Demo": demonstrative,
    "NP_First": first_in_sentence,
}
