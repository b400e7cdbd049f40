import sys
from dataclasses import replace
from random import Random

import pytest
from helpers import document
from hypothesis import given, settings
from hypothesis import strategies as st

from evtorch import EvtorchError
from evtorch.corpus import Surface
from evtorch.instances.gold import gold_links
from evtorch.storage import Cache
from evtorch.text.constituents import to_trees
from evtorch.text.dependencies import PLAIN, Dependencies
from evtorch.text.documents import from_text
from evtorch.text.parser import Parser

TAGS = "NN NNP VB VBD VBG MD JJ RB IN TO DT CD WDT WRB PRP$ UH , . -LRB- -RRB- ``"
RELATIONS = (
    "nsubj dobj pobj prep pcomp det amod compound nummod aux neg mark cc conj punct acl relcl "
    "ccomp xcomp advmod poss case appos prt intj dep"
)


def brackets(node, words):
    inner = " ".join(brackets(child, words) for child in node.children)
    return f"({node.label} {inner})" if inner else words[node.start]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "The/DT/1/det raid/NN/4/nsubjpass has/VBZ/4/aux been/VBN/4/auxpass "
            "condemned/VBN/4/ROOT by/IN/4/agent Oslo/NNP/5/pobj ././4/punct",
            "(S (NP The raid) (VP has (VP been (VP condemned (PP by (NP Oslo))))) .)",
        ),
        (
            "Ships/NNS/4/nsubj that/WDT/2/nsubj sank/VBD/0/relcl later/RB/4/advmod "
            "rusted/VBD/4/ROOT and/CC/4/cc lost/VBD/4/conj masts/NNS/6/dobj",
            "(S (NP (NP Ships) (SBAR (WHNP that) (S (VP sank)))) (ADVP later) "
            "(VP rusted and lost (NP masts)))",
        ),
        (
            "She/PRP/1/nsubj said/VBD/1/ROOT Ann/NNP/4/poss 's/POS/2/case plan/NN/5/nsubj "
            "failed/VBD/1/ccomp to/TO/7/aux work/VB/5/xcomp",
            "(S (NP She) (VP said (SBAR (S (NP (NP Ann 's) plan) "
            "(VP failed (S (VP to (VP work))))))))",
        ),
    ],
)
def test_dependencies_become_penn_style_trees(rows, expected):
    words, tags, parents, relations = zip(*(row.split("/") for row in rows.split()), strict=True)
    parse = Dependencies(words, tags, list(map(int, parents)), relations, [len(words)])
    assert brackets(*to_trees(parse), words) == expected


@settings(max_examples=400)
@given(st.integers(1, 12), st.integers(0, 10**6))
def test_any_parse_gives_a_tree_over_its_words_in_order(size, seed):
    random = Random(seed)
    order, parents = random.sample(range(size), size), [0] * size
    for at, word in enumerate(order):
        parents[word] = random.choice(order[: at + (random.random() < 0.05)] or [word])
    tags, relations = (random.choices(each.split(), k=size) for each in (TAGS, RELATIONS))
    (root,) = to_trees(Dependencies(["x"] * size, tags, parents, relations, [size]))
    assert [node.start for node in root.walk() if not node.children] == list(range(size))
    for node in root.walk():
        assert node.start <= node.head < node.end
        assert all(child.parent is node for child in node.children)


@given(
    st.text(
        st.sampled_from([*"ab.' \n\r\t\xa0\ufeff\x1c\u2028’é🙂", "\u0301"])
        | st.characters(codec="utf-8")
    )
)
def test_tokens_point_at_their_own_characters(parser, text):
    doc = from_text("", text, *parser.analyse([text]))
    assert [text[start:end].translate(PLAIN) for start, end in doc.surface.offsets] == doc.words
    assert len(doc.tokens) == len(doc.words)


def test_a_long_paragraph_is_cut_between_sentences(parser):
    (parse,) = parser.analyse(["The old mill burned down. " * 400])
    assert parse.ends == list(range(6, 2401, 6))


@pytest.mark.parametrize("raw", [False, True])
def test_a_new_parse_cannot_change_the_answers(parser, raw):
    # No tagger would take the first word for a verb, and spaCy cuts the second in three.
    tree = "(S (VP (VBD Xylophone)) (NP (DT the) (JJ well-known) (NN move)))"
    doc = document(tree, [[(0, 1), (1, 4)]])
    doc = replace(doc, surface=Surface.of(doc.words, ["", " ", " ", " "]))
    (parsed,) = parser.reparse([doc], raw, Cache(None))
    assert gold_links(parsed) == {5 if raw else 3: {0}}


def test_a_missing_model_or_extra_gives_the_command_to_run(monkeypatch):
    with pytest.raises(EvtorchError, match="run: python -m spacy download en_core_web_xl"):
        Parser("en_core_web_xl").analyse(["Hello."])
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(EvtorchError, match=r'pip install "\.\[text\]"'):
        Parser("en_core_web_md").analyse(["Hello."])
