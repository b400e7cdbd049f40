"""Lemmas, derivations and synonyms, from the table that ``scripts/`` derives from WordNet 3.0."""

import json
import lzma
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

# The endings that each inflected tag can have, and what replaces them in the lemma.
_PLURAL = (("s", ""), ("ies", "y"), ("es", ""), ("men", "man"))
_PAST = (("ed", "e"), ("ed", ""))
_ENDINGS = {
    "NNS": _PLURAL,
    "NNPS": _PLURAL,
    "VBZ": _PLURAL,
    "VBD": _PAST,
    "VBN": _PAST,
    "VBG": (("ing", "e"), ("ing", "")),
    "VBP": (),
}
_CLITICS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have", "'d": "have"}
_remembered = lru_cache(maxsize=2**16)


@cache
def _table() -> dict[str, Any]:
    table = json.loads(lzma.decompress(Path(__file__).with_name("wordnet.json.xz").read_bytes()))
    table["nouns_of"] = defaultdict(list)
    for noun, verbs in table["verbs_of"].items():
        for verb in verbs.split():
            table["nouns_of"][verb].append(noun)
    return table


@_remembered
def lemma(word: str, tag: str) -> str:
    """The dictionary form in lower case. A word that WordNet lacks stays as it is."""
    word = word.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    part = "v" if tag.startswith("VB") else "n"
    known = _table()["synonyms"][part]
    if tag not in _ENDINGS or (tag == "VBP" and word in known):
        return word
    if irregular := _CLITICS.get(word) or _table()["irregular"][part].get(word):
        return irregular
    stems = (word.removesuffix(old) + new for old, new in _ENDINGS[tag] if word.endswith(old))
    return next((stem for stem in stems if stem in known), word)


@_remembered
def roots(noun: str) -> frozenset[str]:
    """The noun and the verbs related to it by inflection or derivation."""
    return frozenset({noun, lemma(noun, "VBG"), *_table()["verbs_of"].get(noun, "").split()})


@_remembered
def noun_synonyms(noun: str) -> frozenset[str]:
    """The paper's synonym list: the word, its derivational forms, and the synonyms of each."""
    return _with_synonyms("n", [noun]) | _with_synonyms("v", roots(noun))


@_remembered
def verb_synonyms(verb: str) -> frozenset[str]:
    nouns = [verb, *_table()["nouns_of"].get(verb, ())]
    return _with_synonyms("v", [verb]) | _with_synonyms("n", nouns)


def _with_synonyms(part: str, words: list[str] | frozenset[str]) -> frozenset[str]:
    known = _table()["synonyms"][part]
    return frozenset(words).union(*(known.get(word, "").split() for word in words))
