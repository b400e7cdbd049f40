import shutil
from hashlib import sha256

import pytest
from helpers import NOWHERE, evtorch, outline, run_here

from evtorch import EvtorchError
from evtorch.corpus.download import Source
from evtorch.corpus.gum import read_document, read_gum
from evtorch.instances.gold import gold_links

TREES = """(ROOT (S (NP-SBJ-1 (PRP We)) (VP (VBP 're) (VP (VBG leaving) (NP (-NONE- *-1))))))

(ROOT (NP (DT The) (NN move)))
"""
CONLLU = "# global.Entity = GRP\n" + "".join(
    "\t".join([*row.split()[:2], *"_" * 7, row.split()[2]]) + "\n" if row else "\n"
    for row in [
        "1-2 We're _",
        "1 We _",
        "2 're _",
        "3 leaving Entity=(1)|MSeg=leav-ing",
        "3.1 elided _",
        "",
        "1 The Discourse=x|Entity=(1",
        "2 move Entity=1)",
    ]
)


def read(tmp_path, trees=TREES, conllu=CONLLU):
    (tmp_path / "a.ptb").write_bytes(trees.encode())
    (tmp_path / "a.conllu").write_bytes(conllu.encode())
    return read_document("a", tmp_path / "a.ptb", tmp_path / "a.conllu")


def test_traces_multiword_tokens_and_empty_nodes_are_not_tokens(tmp_path):
    doc = read(tmp_path)
    assert doc.words == ["We", "'re", "leaving", "The", "move"]
    assert [n.label for n in doc.sentences[0].walk()] == [
        "S",
        "NP",
        "PRP",
        "VP",
        "VBP",
        "VP",
        "VBG",
    ]
    assert gold_links(doc) == {4: {2}}


def test_files_read_the_same_however_they_were_saved(tmp_path):
    trees = "\ufeff" + TREES.replace("(ROOT", "(", 1).replace("ROOT", "TOP").replace(
        " (", "\r\n\t("
    )
    conllu = "\ufeff" + CONLLU.replace("\t", "  ").replace("\n\n", "\n\n\n").replace("\n", "\r\n")
    assert outline(read(tmp_path, trees, conllu.strip())) == outline(read(tmp_path))


@pytest.mark.parametrize(
    ("trees", "conllu", "message"),
    [
        (TREES.replace("move)))", "move))"), CONLLU, r"a\.ptb:3: .*never closed"),
        (TREES.replace("(DT The)", "The"), CONLLU, r"a\.ptb:3: the word 'The' has no tag"),
        (TREES.replace("(DT The)", ""), CONLLU, r"a\.ptb:3: this tree has 1 words.*conllu:9 has 2"),
        (TREES.split("\n")[0], CONLLU, r"a\.conllu:9: this sentence has no tree"),
        (TREES, CONLLU.replace("move\t_", "move"), r"a\.conllu:9: 9 columns"),
    ],
)
def test_a_malformed_file_names_its_line_and_cause(tmp_path, trees, conllu, message):
    with pytest.raises(EvtorchError, match=message):
        read(tmp_path, trees, conllu)


def test_a_document_without_the_layer_is_not_all_negatives(tmp_path):
    assert read(tmp_path, conllu=CONLLU.replace("Entity", "Other")) == "with no coreference"


def test_the_corpus_has_its_known_counts(gum):
    assert len(gum) == 207
    assert sum(len(doc.sentences) for doc in gum) == 11_799
    assert sum(len(doc.words) for doc in gum) == 205_529
    assert sum(any(map(doc.is_verb, chain)) for doc in gum for chain in doc.chains) == 623
    assert sum(len(gold_links(doc)) for doc in gum) == 196


def test_eval_test_scores_the_documents_listed_as_test(tmp_path, gum_root, gum):
    """Development documents stand in for the test sets."""
    listed = (gum_root / "splits.md").read_text().split("## dev")[1].split("##")[0].split()
    held = [doc.name for doc in gum if doc.name in listed][:6]
    training = [doc.name for doc in gum if doc.name not in listed and gold_links(doc)][:8]
    root = tmp_path / "gum copy"
    for name in held + training:
        for file in f"const/{name}.ptb", f"coref/ontogum/conllu/{name}.conllu":
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(gum_root / file, root / file)
    sections = {"train": training, "test": held[:3], "test2": [*held[3:], "GUM_reddit_x"]}
    (root / "splits.md").write_text(
        "".join(
            f"## {key}\n" + "".join(f"  * {n}\n" for n in names) for key, names in sections.items()
        )
    )
    overrides = ["data=gum", f"data.root='{root}'", f"data.url={NOWHERE}", "eval=test"]
    metrics, _ = run_here(tmp_path / "run", *overrides)
    assert [fold["documents"] for fold in metrics["folds"]] == [held]
    assert (tmp_path / "run/model/model.safetensors").exists()


def test_only_missing_files_are_fetched_and_each_is_checked(tmp_path, serve):
    remote, local = tmp_path / "remote", tmp_path / "local"
    (remote / "sub").mkdir(parents=True)
    local.mkdir()
    for name in "mine", "sub/new", "bad":
        (remote / name).write_text("tampered" if name == "bad" else "release")
    (local / "mine").write_text("edited")
    checksums = dict.fromkeys(["mine", "sub/new", "bad"], sha256(b"release").hexdigest())
    source = Source(serve(remote), checksums)

    source.complete(local, ["mine", "sub/new"])
    assert [(local / name).read_text() for name in ("mine", "sub/new")] == ["edited", "release"]
    with pytest.raises(EvtorchError, match="SHA256"):
        source.complete(local, ["bad"])
    assert sorted(path.name for path in local.iterdir()) == ["mine", "sub"]


def test_the_download_command_completes_a_folder(tmp_path, gum_root, serve):
    done = evtorch(
        "download", "--root", "gum", "--url", serve(gum_root), "--skip-test", cwd=tmp_path
    )
    assert "207 documents" in done.stdout
    assert "Downloading" in done.stderr
    assert (
        len(list(tmp_path.glob("gum/**/*.conllu")))
        == len(list(tmp_path.glob("gum/*/*.ptb")))
        == 207
    )


def test_offline_the_error_says_which_files_go_where(tmp_path):
    (tmp_path / "splits.md").write_text("## train\n * GUM_news_iodine\n")
    with pytest.raises(EvtorchError) as error:
        read_gum(tmp_path, False, NOWHERE)
    files = "const/GUM_news_iodine.ptb, coref/ontogum/conllu/GUM_news_iodine.conllu"
    assert f"from {NOWHERE}/ under {tmp_path}, keeping their folders: {files}" in str(error.value)
