"""A contextual vector for each token of some sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from tqdm import tqdm

from evtorch.corpus import Document
from evtorch.corpus.syntax import unparsed
from evtorch.nominalization.formats import Token
from evtorch.storage import Cache
from evtorch.text.encoder import shared_encoder

# Sentences are encoded together up to about one window.
_CHARACTERS = 300


def token_vectors(
    sentences: Sequence[list[Token]],
    name: str,
    layer: int,
    device: torch.device | str,
    cache: Cache,
) -> np.ndarray:
    """``[tokens, width]``. The encoder sees only the words."""
    encoder, none = shared_encoder(name, layer, device), np.zeros(0, np.int64)
    parts = []
    for words in tqdm(list(_groups(sentences)), "Encoding", disable=None, leave=False, delay=1):
        document = Document("", "", words, unparsed([len(words)]), [])
        parts.append(encoder.encode(document, none, none, cache)["vectors"].astype(np.float16))
    return np.vstack(parts)


def _groups(sentences: Sequence[list[Token]]) -> Iterator[list[str]]:
    words: list[str] = []
    for sentence in sentences:
        own = [token.word for token in sentence]
        if words and len("".join(words + own)) > _CHARACTERS:
            yield words
            words = []
        words += own
    yield words
