import pytest
from helpers import NOWHERE
from udapi.core.document import Document as UdapiDocument

from evtorch import EvtorchError
from evtorch.corpus.conllu import read_conllu
from evtorch.corpus.corefud import read_corefud
from evtorch.corpus.gum import read_gum
from evtorch.instances.gold import gold_links

ROWS = """# newdoc id = story
# global.Entity = eid-etype-head-other
1-2 They've _ _ _ _ _
1 They PRON _ 3 nsubj Entity=(e1-event-3
2 've AUX _ 3 aux _
3 left VERB _ 0 root SpaceAfter=No|Entity=e1)
4 . PUNCT _ 3 punct _

1 Rent NOUN NN 3 nsubj Entity=(e2-event-
2 is AUX VBZ 3 cop _
3 high ADJ JJ 0 root Entity=e2)
3.1 there _ _ _ _ Entity=(e2-event-1)

# newpar
1 The DET DT 2 det Entity=(e1[1/2]-event-2
2 move NOUN NN 3 nsubj Entity=e1[1/2])
3 came VERB VBD 0 root _
4 abroad ADV RB 2 advmod Entity=(e1[2/2]-event-2)
5 this PRON _ 3 obj Entity=(e2-event-1)
"""


def conllu(rows):
    def spell(row):
        number, word, upos, xpos, parent, relation, notes = row.split()
        return "\t".join([number, word, "_", upos, xpos, "_", parent, relation, "_", notes])

    return "\n".join(spell(row) if row[:1].isdigit() else row for row in rows.split("\n"))


def test_a_clause_stands_for_its_verb_and_pieces_make_one_mention(tmp_path):
    (tmp_path / "en-train.conllu").write_text(conllu(ROWS))
    (doc,) = read_corefud(tmp_path, False).train
    assert doc.surface.text == "They've left. Rent is high\n\nThe move came abroad this"
    assert doc.chains == [[(2, 3), (7, 11)], [(5, 6), (11, 12)]]
    assert (gold_links(doc), gold_links(doc, pronouns=True)) == ({8: {2}}, {11: {5}})


def test_test_sets_are_not_opened_unless_asked_for(tmp_path):
    root = tmp_path / "dep"
    root.mkdir()
    (root / "en-dev.conllu").write_text(conllu(ROWS))
    (root / "bare.conllu").write_text(conllu("1 Go VERB VB 0 root _"))
    (tmp_path / "splits.md").write_text("## test\n * listed\n")
    for name in "en-test", "listed":
        (root / f"{name}.conllu").write_text("broken")
    assert [doc.name for doc in read_corefud(root, False).train] == ["story"]
    with pytest.raises(EvtorchError, match=r"en-test\.conllu:1: 1 columns"):
        read_corefud(root, True)


def test_mentions_agree_with_udapi(corefud_cases, gum_root):
    for path in [*corefud_cases.glob("*.conllu"), gum_root / "dep/GUM_news_iodine.conllu"]:
        theirs = UdapiDocument(str(path))
        place = {node: at for at, node in enumerate(theirs.nodes)}
        expected = [
            (words, place.get(mention.head) if path.parent == corefud_cases else None)
            for mention in theirs.coref_mentions
            if (words := [place[word] for word in mention.words if word in place])
        ]
        (ours,) = read_conllu(path)
        found = [(mention.words, mention.head) for mention in ours.mentions]
        assert sorted(found, key=repr) == sorted(expected, key=repr), path.name


def test_gums_own_layer_has_the_same_text_and_more_links(gum, gum_root):
    own = read_gum(gum_root, False, NOWHERE, "own").train
    assert [(doc.group, doc.words) for doc in own] == [(doc.group, doc.words) for doc in gum]
    assert sum(len(gold_links(doc)) for doc in own) > 2 * 196
