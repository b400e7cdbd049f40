import json
import sys
from dataclasses import replace

import pytest
import spacy
from helpers import as_conll, document, outline
from udapi.core.document import Document as UdapiDocument

import evtorch
from evtorch import cli
from evtorch.corpus.conll2012 import SAMPLE, read_file
from evtorch.resolve import passages
from evtorch.resolve.evaluate import evaluate
from evtorch.resolve.pipeline import SHIPPED

STORY = (
    "Rebels attacked the town’s café 🙂 on Monday. The attack lasted an hour.\n\n"
    "The mayor resigned <b>at once</b>. Her resignation surprised nobody.\n"
)


@pytest.fixture(scope="module")
def paper(parser):
    resolver = evtorch.load("paper", device="cpu")
    resolver.parser = parser
    return resolver


@pytest.fixture
def command(monkeypatch, capsys, tmp_path, paper):
    """Runs ``evtorch`` in this process, with the parser that is already loaded."""
    monkeypatch.setattr("evtorch.resolve.pipeline.Parser", lambda name: paper.parser)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evtorch", *map(str, arguments)])
        try:
            status = cli.main()
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return lambda *more: run("resolve", "--model", "paper", "--device", "cpu", *more)


def pairs(resolution):
    return [(" ".join(link.anaphor.text.split()), link.verb.text) for link in resolution.links]


def test_the_papers_model_finds_a_plain_link(paper):
    assert ("The attack", "attacked") in pairs(paper.resolve(STORY))


def test_the_default_model_finds_plain_links(parser, shipped_encoder):
    expected = [("The attack", "attacked"), ("Her resignation", "resigned")]
    resolution = evtorch.load().resolve(STORY)
    assert (resolution.model, pairs(resolution)) == ("semantic", expected)


def test_the_shipped_models_are_small_and_hold_no_text():
    for name in "paper", "semantic":
        assert sum(file.stat().st_size for file in (SHIPPED / name).iterdir()) < 5_000_000
        labels = json.loads((SHIPPED / name / "model.json").read_bytes())["support"]["vocabulary"]
        assert [label for label in labels if label != label.upper()] == ["x"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff\n\n" + text.replace("\n\n", "\n \n\n").strip(),
        lambda text: text.replace("The attack", "The\r\n  attack").replace(". ", ".\t"),
        lambda text: text.replace("’", "'"),
    ],
    ids=["crlf", "blank-lines", "wrapped", "plain-quotes"],
)
def test_layout_changes_no_link_and_offsets_hold(paper, change):
    text = change(STORY)
    ours, clean = paper.resolve(text, -1), paper.resolve(STORY, -1)
    assert [link.score for link in ours.links] == [link.score for link in clean.links] != []
    for link in ours.to_json()["links"]:
        for mention in link["anaphor"], link["verb"]:
            assert text[mention["start"] : mention["end"]] == mention["text"]


def test_the_threshold_trades_links_and_explanations_come_on_request(paper):
    few, many = paper.resolve(STORY), paper.resolve(STORY, -9, explain=True)
    assert set(pairs(few)) < set(pairs(many))
    assert "why" not in few.to_json()["links"][0]
    link = next(link for link in many.links if link.anaphor.text == "The attack")
    assert link.score >= link.runners_up[0][1] >= link.runners_up[1][1]
    assert link.why.features["Morph"] > 0
    assert all(fragment.startswith("(") for fragment in link.why.fragments)
    assert [mention.text for mention in few.chains[0]] == ["attacked", "The attack"]


def test_a_batch_gives_what_each_text_gives_alone(paper):
    texts = ["", STORY, " \n", "Yes.", STORY.upper()]
    assert [pairs(each) for each in paper.pipe(texts, -1)] == [
        pairs(paper.resolve(t, -1)) for t in texts
    ]


def test_a_long_document_keeps_far_verbs_of_the_same_root(paper, monkeypatch):
    for name, value in {"OWNED": 21, "BEFORE": 4, "AFTER": 2}.items():
        monkeypatch.setattr(passages, name, value)
    filler = "(S (NP (NNS Birds)) (VP (VBD sang)))" * 40
    doc = document(f"(S (NP (PRP He)) (VP (VBD resigned))){filler}(NP (DT The) (NN resignation))")
    resolution = paper.resolve(doc, -99)
    assert [link.anaphor.head for link in resolution.links] == [*range(2, 82, 2), 83]
    *_, last = passages.passages(doc)
    assert last.document.words[:2] == ["He", "resigned"]
    assert max(len(each.tokens) for each in passages.passages(doc)) < 32


def test_a_bad_file_is_reported_and_the_rest_are_resolved(command, tmp_path):
    folder = tmp_path / "my news=1"
    folder.mkdir()
    (folder / "a.txt").write_bytes(STORY.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "b.txt").write_bytes("café".encode("cp1252"))
    (folder / "c.txt").write_bytes(b"")
    (folder / "d.ptb").write_text("(S (NP (NN Rain))")
    (folder / "e.txt").write_bytes("Rain".encode("utf-16-le"))
    (folder / "photo.jpg").write_bytes(b"\xff")
    status, out, err = command(folder.name, "--format", "jsonl")
    first, empty = map(json.loads, out.splitlines())
    assert status == "error: 3 input(s) could not be resolved"
    assert (first["text"], first["model"], empty["links"]) == (
        STORY.replace("\n", "\r\n"),
        "paper",
        [],
    )
    for message in "b.txt:1: this is not UTF-8", "d.ptb:1: unbalanced", "e.txt:1", "Skipped 1 file":
        assert message in err
    assert (
        json.loads(command(folder / "b.txt", "--encoding=cp1252", "--format=jsonl")[1])["text"]
        == "café"
    )


def test_text_stays_text_on_a_page_and_in_a_terminal(command, tmp_path):
    (tmp_path / "<i>.txt").write_text(STORY.replace("Her", "Her \x1b[2J"), encoding="utf-8")
    page = command("<i>.txt", "--format=html", "--threshold=-9", "--explain")[1]
    assert "<mark" in page
    assert not any(text in page for text in ("<b>", "<i>", "<script", "http"))
    readable = command("<i>.txt", "--threshold=-9")[1]
    assert '"The attack" (line 1) -> "attacked" (line 1)' in readable
    assert "\x1b" not in readable
    assert "would overwrite" in command("<i>.txt", "--out", "<i>.txt")[0]


def test_our_columns_read_back_and_load_in_udapi(command, tmp_path, paper):
    (tmp_path / "a b.txt").write_text(STORY, encoding="utf-8")
    (tmp_path / "c.txt").write_text(STORY, encoding="utf-8")
    expected = paper.resolve(STORY, -9)
    for form in "conll2012", "conllu":
        command("a b.txt", "c.txt", "--threshold=-9", "--format", form, "--out", f"out.{form}")
        scores = evaluate(*[tmp_path / f"out.{form}"] * 2)
        assert (scores["f1"], scores["gold_links"]) == (100, 2 * len(expected.links))
    assert outline(read_file(tmp_path / "out.conll2012")[0])[:2] == outline(expected.document)[:2]
    entities = UdapiDocument(str(tmp_path / "out.conllu")).coref_entities
    heads = sorted(sorted(mention.head.form for mention in entity.mentions) for entity in entities)
    chains = [sorted(expected.document.words[m.head] for m in chain) for chain in expected.chains]
    assert heads == sorted(2 * chains)


def test_parsed_input_needs_no_parser_and_its_verb_links_are_not_read(sample):
    resolver = evtorch.load("paper", parser="no such model", device="cpu")
    doc = sample[0]
    verbless = [[span for span in chain if not doc.is_verb(span)] for chain in doc.chains]
    ours, theirs = (resolver.resolve(each, -1) for each in (doc, replace(doc, chains=verbless)))
    assert ours.links == theirs.links != []


def test_evaluate_counts_as_a_run_does(tmp_path):
    trees = (
        "(S (VP (VBD hit)) (VP (VBD left)) (NP (DT the) (NN raid)) (NP (NN exit)) (NP (PRP it)))"
    )
    key = [[(0, 1), (2, 4), (5, 6)], [(1, 2), (4, 5)]]
    # The first span differs from the key's but has its head.
    response = [[(0, 1), (3, 4), (4, 5)]]
    text = as_conll(document(trees, key)) + as_conll(document(trees, key, name="unanswered"))
    (tmp_path / "key").write_text(text)
    rows = [row.split() for row in as_conll(document(trees, response)).splitlines()]
    (tmp_path / "response").write_text(
        "\n".join(" ".join(r if len(r) < 9 else r[::11]) for r in rows)
    )
    scores = evaluate(tmp_path / "key", tmp_path / "response")
    assert (scores["precision"], scores["recall"], scores["missing_documents"]) == (50, 25, 1)
    assert scores["pronouns"]["gold_links"] == 2
    with pytest.raises(evtorch.EvtorchError, match="not in the key"):
        evaluate(SAMPLE / "train", tmp_path / "response")


def test_the_spacy_component_comes_through_its_entry_point(parser):
    nlp = spacy.load("en_core_web_md")
    linker = nlp.add_pipe("evtorch", config={"model": "paper"})
    doc = nlp("  " + STORY)
    saved = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    link = saved._.event_links[0]
    assert (link.anaphor.text, link.verb.text) == ("The attack", "attacked")

    linker.threshold = -9
    doc = nlp("Rebels attacked the town. The attack was brief. The thing ended.")
    before = doc._.event_links[-1].score
    doc.spans["coref_clusters_1"] = [doc[5:7], doc[10:12]]
    assert linker(doc)._.event_links[-1].score != before
    assert nlp("")._.event_links == []


@pytest.mark.parametrize(
    ("text", "message"),
    [(b"bytes", "expected a text"), ("x" * 5_000_001, "over the limit")],
    ids=["bytes", "long"],
)
def test_bad_input_is_refused(paper, text, message):
    with pytest.raises(evtorch.EvtorchError, match=message):
        paper.resolve(text)


def test_input_past_a_limit_is_refused_and_input_at_it_is_resolved(command, tmp_path):
    def deep(levels):
        return f"(S (NP (NN raid)) {'(VP ' * (levels - 2)}(VBD hit){')' * (levels - 1)}"

    (tmp_path / "at.ptb").write_text(deep(500))
    (tmp_path / "deep.ptb").write_text(deep(501))
    (tmp_path / "long.ptb").write_text(f"(S {'(NN raid) ' * 1001})")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(2**33)
    _, out, err = command("at.ptb", "deep.ptb", "long.ptb", "huge.txt")
    assert out.startswith("at.ptb: 0 link(s)")
    assert err.splitlines() == [
        "error: deep.ptb:1: a tree is 501 levels deep, over the limit of 500",
        f'error: long.ptb:1: the sentence "{"raid " * 6}..." has 1,001 tokens; '
        "it may have 1 to 1,000",
        "error: huge.txt: the text is over the limit of 5,000,000 characters; split it",
    ]
