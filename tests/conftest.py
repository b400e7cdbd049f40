import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
from helpers import NOWHERE
from hypothesis import HealthCheck, settings

from evtorch.corpus.conll2012 import SAMPLE, read_conll2012
from evtorch.corpus.gum import read_gum
from evtorch.text.parser import Parser

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

DATA = Path(os.environ["EVTORCH_DATA"]).resolve() if os.environ.get("EVTORCH_DATA") else None
TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(
    scope="session",
    params=[
        pytest.param({"backend": "numba"}, id="numba"),
        pytest.param({"backend": "torch"}, id="torch"),
        pytest.param({"device": "cuda"}, id="cuda", marks=needs_gpu),
    ],
)
def where(request):
    """Arguments for ``Kernel.to`` and ``Compute``: each back end and device in turn."""
    return request.param


def _outside(relative):
    if DATA is None or not (DATA / relative).is_dir():
        pytest.skip(f"needs the folder $EVTORCH_DATA/{relative}")
    return DATA / relative


@pytest.fixture(scope="session")
def reference():
    """Outputs of SVM-light-TK 1.5."""
    return _outside("../reference")


@pytest.fixture(scope="session")
def gum_root():
    return _outside("gum")


@pytest.fixture(scope="session")
def gum(gum_root):
    return read_gum(gum_root, False, NOWHERE).train


@pytest.fixture(scope="session")
def ecbplus_root():
    return _outside("ecbplus")


@pytest.fixture(scope="session")
def corefud_cases():
    return _outside("corefud-tests")


@pytest.fixture(scope="session")
def sinica_root():
    return _outside("sinica_treebank")


@pytest.fixture(scope="session")
def parser():
    if find_spec("en_core_web_md") is None:
        pytest.skip("needs: python -m spacy download en_core_web_md")
    return Parser("en_core_web_md")


@pytest.fixture(scope="session")
def shipped_encoder():
    from huggingface_hub import try_to_load_from_cache

    if not try_to_load_from_cache("FacebookAI/roberta-base", "model.safetensors"):
        pytest.skip("needs FacebookAI/roberta-base, which evtorch.load() downloads")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, sample):
    """Overrides for an untrained transformer, which is enough to test the machinery offline."""
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    letters = sorted({letter for doc in sample for word in doc.words for letter in word.lower()})
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{each}" for each in letters)]
    words += sorted({word for doc in sample[:9] for word in doc.words if word.islower()} - {*words})
    (folder / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(words), **TINY)).save_pretrained(folder)
    return f"model.semantic.encoder={folder}", "model.semantic.layer=1"


@pytest.fixture(scope="session")
def sample():
    return read_conll2012(SAMPLE, False, "gold").train


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(folder):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
