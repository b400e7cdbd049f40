import os
from pathlib import Path

import pytest
import torch
from helpers import NOWHERE
from hypothesis import HealthCheck, settings

from evtorch.corpus.conll2012 import SAMPLE, read_conll2012
from evtorch.corpus.gum import read_gum

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

DATA = Path(os.environ["EVTORCH_DATA"]).resolve() if os.environ.get("EVTORCH_DATA") else None
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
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
def sample():
    return read_conll2012(SAMPLE, False, "gold").train
