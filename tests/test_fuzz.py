"""Whatever happens to a file, a reader gives a result or one of our own errors."""

import os
from contextlib import suppress
from random import Random

import pytest
import test_corefud
import test_ecbplus
import test_gum
from helpers import as_conll, document

from evtorch import EvtorchError, read_svmlight_tk
from evtorch.corpus import conll2012, ecbplus
from evtorch.corpus.conllu import read_conllu
from evtorch.corpus.corefud import as_document
from evtorch.corpus.ptb import read_trees
from evtorch.instances.gold import gold_links
from evtorch.instances.mentions import Mentions
from evtorch.nominalization.formats import read_lines
from evtorch.nominalization.text import Text

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "400"))
PIECES = [*"()[]|*#-_:/. \t\n\r\0=<>019²é", "\ufeff", "-NONE-", "9" * 5000, "|BT|", "|ET|", "1e999"]


def use(documents):
    return [(Mentions(doc), gold_links(doc)) for doc in documents]


def chinese(tagset):
    return lambda path: Text.of([line.tokens for _, line in read_lines(path, tagset, "utf-8")], 1)


READERS = {
    "trees": (test_gum.TREES, lambda path: use([read_trees(path, "utf-8")])),
    "conll2012": (
        as_conll(document(test_gum.TREES, [[(2, 3), (3, 5)]], [(0, 1)])),
        lambda path: use(conll2012.read_file(path)),
    ),
    "conllu": (
        test_corefud.conllu(test_corefud.ROWS),
        lambda path: list(map(as_document, read_conllu(path))),
    ),
    "ecbplus": (test_ecbplus.xml(), lambda path: ecbplus._document(path, 1, {"0", "2"})),
    "svmlight": ("+1 |BT| (A (B c)) |BT| (A d) |ET| 1:.5 |BV| 2:1 |EV|\n" * 2, read_svmlight_tk),
    "sinica": (
        "#1:1.[4] NP(a:Nv4:研究|Head:Nab:人)#。(P)\n他(Nh) 研究(VE)[+nom]",
        chinese("sinica"),
    ),
    "peoples_daily": ("19980101-01-001-001/m [中央/n 广播/vn]nt 说/v\n", chinese("peoples_daily")),
}


def damaged(text, random):
    for _ in range(random.randint(1, 4)):
        at, other = random.randrange(len(text) + 1), random.randrange(len(text) + 1)
        new = random.choice(["", random.choice(PIECES), text[other : other + 20]])
        text = text[:at] + new + text[at + random.choice([0, 1, 1, 5, 40]) :]
    return text


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_gives_a_result_or_our_own_error(tmp_path, name):
    (text, read), path, results = READERS[name], tmp_path / "file", 0
    for seed in range(ROUNDS):
        path.write_bytes(damaged(text, Random(seed)).encode())
        with suppress(EvtorchError):
            read(path)
            results += 1
    assert 0 < results < ROUNDS
