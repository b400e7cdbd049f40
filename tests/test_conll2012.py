import re

import pytest
from helpers import as_conll, config, outline
from hypothesis import given
from hypothesis import strategies as st

from evtorch import EvtorchError
from evtorch.corpus.conll2012 import SAMPLE, read_conll2012, read_file
from evtorch.instances.gold import gold_links

STORY = """#begin document (nw/x); part 000
nw/x 0 0 Acme NNP (TOP(S(NP-SBJ* - - - - (ORG* (ARG0* (1
nw/x 0 1 Corp NNP *) - - - - *) *) 1)
nw/x 0 2 closed VBD (VP*))) close 01 - - * (V*) (2)

nw/x 0 0 Its PRP$ (TOP(S(NP* - - - - * (2|(1)
nw/x 0 1 closure NN *) - - - - (EVENT) 2)
nw/x 0 2 hurt VBD (VP*))) - - - - * -

#end document
"""


def read(tmp_path, text):
    path = tmp_path / "x.gold_conll"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_file(path)


def write(root, relative, text=STORY):
    path = root / relative
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace("nw/x", path.name.split(".")[0]), encoding="utf-8")


def test_reads_every_layer(tmp_path):
    (doc,) = read(tmp_path, STORY)
    assert doc.words == ["Acme", "Corp", "closed", "Its", "closure", "hurt"]
    assert [node.label for node in doc.sentences[0].walk()] == [
        "S",
        "NP",
        "NNP",
        "NNP",
        "VP",
        "VBD",
    ]
    assert doc.chains == [[(0, 2), (3, 4)], [(2, 3), (3, 5)]]
    assert doc.names == [(0, 2)]
    assert gold_links(doc) == {4: {2}}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STORY.replace("\n", "\r\n"),
        re.sub(r"(?m)^nw.*", lambda line: line[0].replace(" ", "\t") + " ", STORY),
        "\n" + STORY.replace("\n\n", "\n \n\n") + "\n\n",
        STORY.replace("\n\n#end document\n", "\n#end document"),
        STORY.replace("(TOP", "(ROOT", 1).replace("(TOP", "("),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    assert outline(read(tmp_path, text)[0]) == outline(read(tmp_path, STORY)[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hurt VBD (VP*))) - - -", "hurt VBD (VP*)))", ":8: 9 columns"),
        ("hurt VBD (VP*)))", "hurt VBD (VP*))", ":6: .*never closed"),
        ("Corp NNP *)", "Corp NNP NP", ":3: expected a parse bit"),
        ("(2|(1)", "two", ":6: expected coreference"),
        ("*) *) 1)", "* *) 1)", ":2: the named entity .* never closed"),
        ("#end document", "", ":1: .*no '#end document'"),
        ("#begin document (nw/x); part 000", "", ":2: a token comes before"),
        ("Acme", "[WORD]", ":2: a skeleton file"),
    ],
)
def test_a_malformed_file_names_its_line_and_cause(tmp_path, old, new, message):
    with pytest.raises(EvtorchError, match=r"x\.gold_conll" + message):
        read(tmp_path, STORY.replace(old, new))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(EvtorchError, match=":3: this is not UTF-8"):
        read(tmp_path, STORY.replace("Corp", "Café").encode("latin-1"))


@pytest.mark.parametrize(
    ("old", "new", "line"), [("*) 1)", "*) -", 2), ("(ARG0* (1", "(ARG0* -", 3)]
)
def test_an_unbalanced_bracket_costs_only_its_mention(tmp_path, caplog, old, new, line):
    (doc,) = read(tmp_path, STORY.replace(old, new))
    assert doc.chains == [[(2, 3), (3, 5)], [(3, 4)]]
    assert f"x.gold_conll:{line}: the bracket" in caplog.text


@given(st.integers(0, len(STORY)), st.integers(0, 6), st.text("()*|-# \n1", max_size=3))
def test_any_damage_gives_a_document_or_our_error(tmp_path, at, length, text):
    try:
        documents = read(tmp_path, STORY[:at] + text + STORY[at + length :])
    except EvtorchError as error:
        assert re.search(r"x\.gold_conll:\d+: ", str(error))
    else:
        assert all(len(doc.tokens) == len(doc.words) for doc in documents)


def test_parses_sources_and_the_official_split(tmp_path):
    english = "data/english/annotations"
    write(tmp_path, f"train/{english}/nw/wsj/00/a.v4_auto_conll")
    write(tmp_path, f"train/{english}/nw/wsj/00/a.v4_gold_conll", STORY.replace("hurt", "stung"))
    write(tmp_path, f"train/{english}/bn/mnb/00/b.v4_auto_conll")
    write(tmp_path, "train/data/chinese/annotations/bn/voa/00/c.v4_auto_conll")
    write(tmp_path, f"development/{english}/bn/cnn/00/d.v4_auto_conll")
    write(tmp_path, f"test/{english}/bn/voa/00/e.v9_auto_conll")

    def names(*arguments):
        corpus = read_conll2012(tmp_path, *arguments)
        return sorted(doc.name for doc in corpus.train), [doc.name for doc in corpus.test]

    paper = config("data=ontonotes_paper").data
    assert names(False, "auto") == (["a", "b", "d"], [])
    assert names(True, paper.parses, paper.sources) == (["a", "d"], ["e"])
    assert [doc.words[-1] for doc in read_conll2012(tmp_path, False, "gold").train] == ["stung"]


def test_parts_share_a_group(tmp_path):
    documents = read(tmp_path, STORY + STORY.replace("part 000", "part 001"))
    assert [(doc.name, doc.group) for doc in documents] == [("nw/x#0", "nw/x"), ("nw/x#1", "nw/x")]


def test_a_file_without_coreference_is_not_all_negatives(tmp_path, caplog):
    caplog.set_level("INFO")
    bare = re.sub(r"(?m)^(nw.*) \S+$", r"\1 -", STORY)
    write(tmp_path, "train/a.auto_conll")
    write(tmp_path, "train/b.auto_conll", bare)
    write(tmp_path, "test/c.auto_conll", bare)
    assert len(read_conll2012(tmp_path, False, "auto").train) == 1
    assert "Skipped 1 document(s) with no coreference" in caplog.text
    with pytest.raises(EvtorchError, match="official automatic test files have none"):
        read_conll2012(tmp_path, True, "auto")
    with pytest.raises(EvtorchError, match=r"data\.parses=auto reads those"):
        read_conll2012(tmp_path, False, "gold")


def test_a_document_cannot_be_in_both_sets(tmp_path):
    write(tmp_path, "train/a.gold_conll")
    write(tmp_path, "test/a.gold_conll")
    with pytest.raises(EvtorchError, match="a occurs 2 times"):
        read_conll2012(tmp_path, True, "gold")


def test_gum_written_in_this_form_reads_back(tmp_path, gum):
    for number, doc in enumerate(gum):
        (again,) = read(tmp_path, as_conll(doc, arguments=number % 3))
        assert outline(again) == outline(doc)


def test_the_sample_is_large_enough():
    stories = read_conll2012(SAMPLE, False, "gold").train
    links = [verbs for story in stories for verbs in gold_links(story).values()]
    assert len(stories) >= 30
    assert len(links) >= 120
    assert sum(len(verbs) > 1 for verbs in links) >= 5
