import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import TREES, nodes, text

from evtorch.trees import BracketError, pack, parse_each, parse_text, share_subtrees, to_brackets
from evtorch.trees import subtrees as sharing


@given(st.lists(TREES, max_size=5))
def test_brackets_round_trip_and_agree_with_nltk(trees):
    texts = list(map(text, trees))
    assert to_brackets(parse_each(texts)) == texts
    assert to_brackets(pack(map(nltk.Tree.fromstring, texts))) == texts


def test_layout_does_not_matter():
    trees, lines = parse_text("( (S\n\t(NP é)(VP\r\n b) ) )\n\n(A (B))")
    assert to_brackets(trees) == ["( (S (NP é) (VP b)))", "(A B)"]
    assert lines.tolist() == [1, 5]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["(A b)", "(A (B c)", "(A b))"], r"tree 1: .*never closed"),
        (["(A b)", "(A b))", "((A b)"], r"tree 1: .*closes nothing"),
        (["(A b) (A c)"], "tree 0: expected one tree and found 2"),
        (["(A b)", " "], "tree 1: expected one tree and found 0"),
    ],
)
def test_a_bad_tree_is_named(texts, message):
    with pytest.raises(BracketError, match=message):
        parse_each(texts)


@given(st.lists(st.text("() a\né", max_size=12), max_size=3))
def test_any_text_gives_trees_or_our_error(texts):
    try:
        trees = parse_each(texts)
    except BracketError as error:
        assert 0 <= error.place < len(texts)
    else:
        assert len(trees) == len(texts)
        assert len(share_subtrees(trees).of_node) == len(trees.label)


def check_numbering(trees):
    number = share_subtrees(parse_each(list(map(text, trees)))).of_node.tolist()
    keys = [node if node[1] else None for tree in trees for node in nodes(tree)]
    assert len(set(zip(keys, number, strict=True))) == len(set(keys)) == len(set(number))


@given(st.lists(TREES, min_size=1, max_size=6))
def test_subtrees_share_a_number_exactly_when_equal(trees):
    check_numbering(trees)


def test_a_hash_collision_is_caught(monkeypatch):
    distinct, calls = sharing._distinct, []

    def colliding_at_first(hashes):
        calls.append(None)
        return distinct(np.zeros_like(hashes) if len(calls) in (1, 3) else hashes)

    monkeypatch.setattr(sharing, "_distinct", colliding_at_first)
    check_numbering([("A", (("B", ()),)), ("A", (("C", ()),))])
    assert len(calls) == 5
