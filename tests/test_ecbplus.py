import pytest
from helpers import NOWHERE, evtorch

from evtorch import EvtorchError
from evtorch.corpus.ecbplus import read_ecbplus
from evtorch.instances.gold import gold_links
from evtorch.instances.mentions import Mentions
from evtorch.storage import Cache

SENTENCES = [
    "Rebels took over the town .",
    "Nobody expected the seizure .",
    "The sudden takeover shocked the rebels .",
]
MARKABLES = {"ACTION_OCCURRENCE": [(2, 3), (10,), (13, 14)], "HUMAN_PART_PER": [(1,), (17,)]}


def xml():
    words = [(number, word) for number, text in enumerate(SENTENCES) for word in text.split()]
    parts = [
        f'<token t_id="{at}" sentence="{n}">{w}</token>\n' for at, (n, w) in enumerate(words, 1)
    ]
    marks = relations = ""
    for kind, mentions in MARKABLES.items():
        for ids in mentions:
            anchors = "".join(f'<token_anchor t_id="{at}"/>' for at in ids)
            marks += f'<{kind} m_id="{ids[0]}">{anchors}</{kind}>'
        sources = "".join(f'<source m_id="{ids[0]}"/>' for ids in mentions)
        relations += f'<CROSS_DOC_COREF>{sources}<target m_id="99"/></CROSS_DOC_COREF>'
    layers = f"<Markables>{marks}</Markables><Relations>{relations}</Relations>"
    return f"<Document>{''.join(parts)}{layers}</Document>"


@pytest.fixture
def root(tmp_path):
    for topic in 1, 36:
        (tmp_path / f"ECB+/{topic}").mkdir(parents=True)
        (tmp_path / f"ECB+/{topic}/{topic}_1ecb.xml").write_text(xml())
    rows = "Topic,File,Sentence Number\n1,1ecb,0\n1,1ecb,2\n36,1ecb,0\n"
    (tmp_path / "ECBplus_coreference_sentences.csv").write_text(rows)
    return tmp_path


def test_only_listed_sentences_count_and_a_mention_stands_for_its_head(root, parser):
    corpus = read_ecbplus(root, True, NOWHERE)
    assert [doc.group for doc in corpus.train + corpus.test] == ["topic 1", "topic 36"]
    doc = corpus.once_parsed(*parser.reparse(corpus.train, False, Cache(None)))
    assert gold_links(doc) == {13: {1}}
    assert Mentions(doc).verbs.lemmas == ["take", "shock"]


def test_test_topics_are_not_opened_unless_asked_for(root):
    (root / "ECB+/36/36_1ecb.xml").write_text("<Document>\n<token>")
    assert len(read_ecbplus(root, False, NOWHERE).train) == 1
    with pytest.raises(EvtorchError, match=r"36_1ecb\.xml:2: not well-formed"):
        read_ecbplus(root, True, NOWHERE)


def test_a_sentence_number_that_matches_nothing_is_not_passed_over(root):
    (root / "ECBplus_coreference_sentences.csv").write_text("1,1ecb,0\n1,1ecb,2.0\n")
    with pytest.raises(EvtorchError, match=r"csv:2: expected topic,file,sentence"):
        read_ecbplus(root, False, NOWHERE)


def test_the_corpus_has_its_known_size(ecbplus_root):
    documents = read_ecbplus(ecbplus_root, False, NOWHERE).train
    assert (len(documents), len({doc.group for doc in documents})) == (770, 33)


def test_the_download_command_fetches_the_training_topics(tmp_path, ecbplus_root, serve):
    where = "--root", "my ecb=1", "--url", serve(ecbplus_root)
    done = evtorch("download", "ecbplus", *where, "--skip-test", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    fetched, given = (
        read_ecbplus(at, False, NOWHERE) for at in (tmp_path / where[1], ecbplus_root)
    )
    assert [doc.words for doc in fetched.train] == [doc.words for doc in given.train]
