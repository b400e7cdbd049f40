from pathlib import Path

import numpy as np
import pytest
from helpers import document

from evtorch.instances import wordnet
from evtorch.instances.entities import gold_entities, predicted_entities
from evtorch.instances.evidence import Evidence
from evtorch.instances.expansion import Expander
from evtorch.instances.features import FEATURES
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.instances.gold import antecedents
from evtorch.instances.mentions import Mentions
from evtorch.instances.sampling import Supervision, sample

ADEN = """
(S (NP (NNS Police)) (VP (VBD discovered) (NP (NNS bombs)) (PP (IN in) (NP (NNP Aden)))) (. .))
(S (NP (NNS Officials)) (VP (VBD cheered)) (. .))
(S (NP (PRP They)) (VP (VBD had) (NP (PRP$ their) (NN break))) (. .))
"""
# Tokens: Bush 0, approved 1, plan 3, said 6, confessed 8, president 11, decision 13, angered 14,
# groups 15, approval 18, hurt 19, move 22, hit 23, confession 25.
NEWS = """
(S (NP (NNP Bush)) (VP (VBD approved) (NP (DT the) (NN plan))) (. .))
(S (NP (PRP He)) (VP (VBD said) (SBAR (S (NP (NNS rebels)) (VP (VBD confessed))))) (. .))
(S (NP (NP (DT The) (NN president) (POS 's)) (NN decision))
   (VP (VBD angered) (NP (NNS groups))) (. .))
(S (NP (DT An) (NN approval)) (VP (VBD hurt)) (. .))
(S (NP (DT This) (NN move)) (VP (VBD hit) (NP (DT the) (NN confession))) (. .))
"""
CHAINS = [[(0, 1), (5, 6), (10, 13)], [(1, 2), (17, 19), (21, 23)], [(8, 9), (24, 26)]]


def pair(mentions, noun, verb):
    words = mentions.document.words
    sides = (mentions.anaphors, noun), (mentions.verbs, verb)
    return tuple([words[head] for head in side.head].index(word) for side, word in sides)


def tree(text, expansion, noun, verb):
    mentions = Mentions(document(text))
    anaphor, candidate = pair(mentions, noun, verb)
    expander = Expander(mentions.document, expansion)
    return expander.tree(mentions.anaphors.nodes[anaphor], mentions.verbs.nodes[candidate])


@pytest.mark.parametrize(
    ("expansion", "noun", "verb", "expected"),
    [
        ("min", "break", "discovered", "(TOP (S (VP (VBD-CAND x))) (S (VP (NP-ANA x))))"),
        (
            "simple",
            "break",
            "discovered",
            "(TOP (S (VP (VBD-CAND x) NP PP)) S (S NP (VP VBD (NP-ANA x))))",
        ),
        (
            "full",
            "break",
            "discovered",
            "(TOP (S (VP (VBD-CAND x) (NP (NNS bombs)) (PP (IN in) (NP (NNP Aden))))) S "
            "(S (NP (PRP They)) (VP (VBD had) (NP-ANA x))))",
        ),
        ("simple", "bombs", "cheered", "(TOP (S (VP (NP-ANA x) PP)) (S NP (VP (VBD-CAND x))))"),
        ("min", "Aden", "discovered", "(VP (VBD-CAND x) (PP (NP-ANA x)))"),
        (
            "full",
            "Aden",
            "discovered",
            "(VP (VBD-CAND x) (NP (NNS bombs)) (PP (IN in) (NP-ANA x)))",
        ),
        ("simple", "Police", "discovered", "(S (NP-ANA x) (VP (VBD-CAND x)))"),
    ],
)
def test_expansion_trees(expansion, noun, verb, expected):
    assert tree(ADEN, expansion, noun, verb) == expected


def test_a_verb_inside_its_anaphor_hangs_below_it():
    text = "(NP (NP (DT the) (NN plan)) (SBAR (WHNP (WDT that)) (S (VP (VBD failed)))))"
    assert tree(text, "min", "plan", "failed") == "(NP-ANA (SBAR (S (VP (VBD-CAND x)))))"


def test_one_anaphor_per_head_and_no_pronouns():
    doc = document(
        "(S (NP (PRP It)) (VP (VBZ is) (NP (NP (NP (NN war)) (PP (IN in) (NP (NNP Oz)))) "
        "(CC and) (NP (NP (NNP Al) (POS 's)) (NN loss)))))"
    )
    texts = [doc.text((node.start, node.end)) for node in Mentions(doc).anaphors.nodes]
    assert texts == ["war in Oz", "Oz", "Al 's", "Al 's loss"]


@pytest.mark.parametrize(
    ("word", "tag", "expected"),
    [
        ("Strikes", "NNS", "strike"),
        ("struck", "VBD", "strike"),
        ("hoped", "VBD", "hope"),
        ("saw", "VBD", "see"),
        ("saw", "VB", "saw"),
        ("’re", "VBP", "be"),
        ("losses", "NNS", "loss"),
        ("zorbed", "VBD", "zorbed"),
    ],
)
def test_lemmas(word, tag, expected):
    assert wordnet.lemma(word, tag) == expected


def test_the_wordnet_table_is_small_and_carries_its_notice():
    folder = Path(wordnet.__file__).parent
    assert (folder / "wordnet.json.xz").stat().st_size < 3e6
    assert "Princeton University" in (folder / "WORDNET-LICENSE.txt").read_text()


def feature(column, noun, verb, text=NEWS, chains=CHAINS, names=None):
    mentions = Mentions(document(text, chains, names))
    evidence = Evidence(mentions, gold_entities(mentions))
    columns = {name: value for each in FEATURES.values() for name, value in each(evidence).items()}
    return float(np.broadcast_to(columns[column], mentions.shape)[pair(mentions, noun, verb)])


@pytest.mark.parametrize(
    ("column", "fires", "does_not"),
    [
        ("Morph", "confession confessed", "confession approved"),
        ("NE", "Bush hit", "president hit"),
        ("Ante_NE", "president hit", "Bush hit"),
        ("Ante_Morph", "move approved", "approval approved"),
        ("Ante_Syn", "move approved", "move confessed"),
        ("Cont_Coref", "decision approved", "decision angered"),
        ("Sbj_Main", "decision hit", "rebels hit"),
        ("Sbj_Sub", "rebels hit", "president hit"),
        ("Obj_Main", "plan hit", "Bush hit"),
        ("Main", "plan said", "plan confessed"),
        ("Sub", "plan confessed", "plan said"),
        ("NP_Def", "decision hit", "approval hit"),
        ("NP_Demo", "move hit", "plan hit"),
        ("NP_First", "decision hit", "groups hit"),
    ],
)
def test_binary_features(column, fires, does_not):
    assert (feature(column, *fires.split()), feature(column, *does_not.split())) == (1, 0)


def test_an_auxiliary_has_no_role():
    text = "(S (NP (NN Rain)) (VP (VBZ has) (VP (VBN fallen))))"
    roles = [
        feature(role, "Rain", verb, text, [])
        for verb in ("has", "fallen")
        for role in ("Main", "Sub")
    ]
    assert roles == [0, 0, 1, 0]


def test_a_corpus_with_named_entities_is_believed_over_the_tags():
    assert [feature("NE", noun, "hit", names=[(3, 4)]) for noun in ("plan", "Bush")] == [1, 0]


def test_synonymy_is_ordered():
    def rank(noun, verb):
        return round(
            3 * feature("Synonym", noun, verb, f"(S (NP (NN {noun})) (VP (VB {verb})))", [])
        )

    pairs = [
        ("attack", "assault"),
        ("acquisition", "get"),
        ("victory", "prevail"),
        ("attack", "knit"),
    ]
    assert [rank(*each) for each in pairs] == [3, 2, 1, 0]


def test_context_words_match_through_derivation_but_not_with_themselves():
    text = """(S (NP (NNS Rebels)) (VP (VBD left) (PP (IN after) (NP (DT the) (NN explosion)))))
    (S (NP (DT The) (NN rebel) (NN exit)) (VP (VBD exploded) (NP (NNS myths))))"""
    assert feature("Cont_Sim", "exit", "left", text, []) == pytest.approx(np.log(3) / np.log(6))
    assert feature("Cont_Sim", "exit", "exploded", text, []) == 0


@pytest.mark.parametrize(
    ("column", "count", "unit"), [("SentDist", 2, 10), ("PhraseDist", 3, 50), ("WordDist", 8, 200)]
)
def test_distances(column, count, unit):
    assert feature(column, "decision", "approved") == pytest.approx(
        np.log1p(count) / np.log1p(unit)
    )


def test_gold_entities_carry_no_trace_of_verbs():
    assert gold_entities(Mentions(document(NEWS, CHAINS))) == [[0, 5, 11], [18, 22]]


def test_predicted_entities_match_heads_and_modifiers():
    phrases = ["a big dog", "the dog", "the red dog", "a dog", "the big dog"]
    tags = {"a": "DT", "the": "DT", "dog": "NN", "big": "JJ", "red": "JJ"}
    text = "".join(f"(NP {''.join(f'({tags[w]} {w})' for w in each.split())})" for each in phrases)
    assert predicted_entities(Mentions(document(text, [[(5, 8), (8, 10)]]))) == [[2, 4, 12]]


def test_a_training_document_sees_only_other_documents_pairs():
    mentions = Mentions(document(NEWS, name="own"))
    known = FixedPairs(
        [("move", "approve", "own"), ("plan", "say", "own"), ("plan", "say", "other")]
    )
    assert np.argwhere(known.column(mentions, True)).tolist() == [
        list(pair(mentions, "plan", "said"))
    ]
    assert known.column(mentions, False).sum() == 2


def test_training_uses_a_window_and_the_nearest_of_several_gold_verbs():
    mentions = Mentions(document(NEWS, [[(6, 7), (8, 9), (10, 14)], [(1, 2), (21, 23)]]))
    supervision = Supervision(mentions, antecedents(mentions), ~mentions.inside, 1, 0)
    (event,) = supervision.events
    assert [mentions.verbs.lemmas[verb] for verb in event.verbs] == ["confess", "anger", "hurt"]
    (contests,) = sample([supervision], 3)
    others = [each for each in contests if not each.is_event]
    assert len(others) == 3
    assert not {mentions.anaphors.lemmas[each.anaphor] for each in others} & {"decision", "move"}
    assert all(abs(mentions.sentence_gap[each.anaphor, each.verbs]) <= 1 for each in others)
