import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_trees

from evtorch import (
    EvtorchError,
    FlatKernel,
    PreferenceKernel,
    TreeKernel,
    read_svmlight_tk,
    write_svmlight_tk,
)

CLEAN = "+1 |BT| (S (N a)(V #)) |ET| 1:0.5 3:2 |EV|\n-1 |BT| (S (N é)) |ET| 2:1e-1 |EV|\n"


def read(tmp_path, text):
    (tmp_path / "x.dat").write_bytes(text.encode())
    return read_svmlight_tk(tmp_path / "x.dat")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\t").strip(),
        "# comment\n\n" + CLEAN.replace("|EV|", "|EV| # note") + "\n\n",
        CLEAN.replace(" |EV|", "").replace("1 |BT|", "1 qid:4 |BT|"),
        CLEAN.replace("1:0.5 3:2", "3:2.0 1:.5"),
    ],
)
def test_reads_a_file_however_it_was_saved(tmp_path, text):
    X, y = read(tmp_path, text)
    assert y.tolist() == [1, -1]
    assert [tree for tree, _ in X] == ["(S (N a) (V #))", "(S (N é))"]
    assert X.vectors[0].toarray().tolist() == [[0.5, 0, 2], [0, 0.1, 0]]


def test_files_need_not_reach_the_same_last_feature(tmp_path):
    short, wide = read(tmp_path, "1 1:3 2:4\n")[0], read(tmp_path, "1 1:1 99999:0\n-1\n")[0]
    assert FlatKernel()(short, wide)[0].tolist() == pytest.approx([0.6, 0])


def test_pairs_survive_writing(tmp_path):
    singles = list(
        zip(random_trees(8, 0), np.random.default_rng(0).normal(size=(8, 3)), strict=True)
    )
    pairs, labels = list(zip(singles, singles[::-1], strict=True)), [1, -1] * 4
    write_svmlight_tk(tmp_path / "x.dat", pairs, labels)
    X, y = read_svmlight_tk(tmp_path / "x.dat")
    kernel = PreferenceKernel(TreeKernel() + FlatKernel())
    assert y.tolist() == labels
    np.testing.assert_allclose(kernel(X), kernel(pairs), atol=1e-12)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 |BT| (S (N a) |ET| 1:1", "never closed"),
        ("1 |BT| (S a) 1:1", r"no \|ET\|"),
        ("yes |BT| (S a) |ET|", "numeric label"),
        ("1 |BT| (S a) |ET| 1:nan", "'1:nan'"),
        ("1 |BT| (S a) |ET| 1:0,5", "'1:0,5'"),
        ("1 |BT| (S a) |ET| 1:1e999", "too large"),
        ("1 |BT| (S a) |ET| 0:1", "from 1"),
        ("1 |BT| (S a) |ET| 2:1 2:3", "twice"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(EvtorchError, match=rf"x\.dat:3: .*{cause}"):
        read(tmp_path, CLEAN + line)


PIECES = ["1", "|BT|", "|ET|", "|BV|", "|EV|", "(A b)", "(", "2:1", ":", "#", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=9))
def test_any_text_gives_examples_or_our_error(tmp_path, pieces):
    try:
        X, y = read(tmp_path, " ".join(["1", *pieces]))
    except EvtorchError as error:
        assert "x.dat:" in str(error)
    else:
        assert len(X) == len(y)
