"""Contextual vectors and attention from a frozen transformer, over overlapping windows."""

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from evtorch.corpus import Document
from evtorch.errors import EvtorchError, read_text, require
from evtorch.storage import Arrays, Cache
from evtorch.text.dependencies import PLAIN
from evtorch.trees.packed import Ints

# In subwords: a window, and the context that each word in it has on its left and right.
_WINDOW, _BEFORE, _AFTER = 384, 128, 32
# A saved model names its encoder, and opening one must run nothing of its author's.
_NO_CODE = {"trust_remote_code": False}
_CALIBRATION = Path(__file__).with_name("calibration.txt")


class Encoder:
    """A model from the Hugging Face hub or a folder, cut off above ``layer``."""

    def __init__(self, name: str, layer: int, device: torch.device | str) -> None:
        self.name, self.layer, self.device = name, layer, torch.device(device)
        # bfloat16 is three times faster where it is native, and much slower elsewhere.
        quick = self.device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        self.dtype = torch.bfloat16 if quick else torch.float32

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The tokeniser and the network."""
        transformers = require("transformers", extra="semantic")
        level = transformers.logging.get_verbosity()
        # It would list the weights of the layers that are left out.
        transformers.logging.set_verbosity_error()
        try:
            config = transformers.AutoConfig.from_pretrained(self.name, **_NO_CODE)
            if self.layer > config.num_hidden_layers:
                raise ValueError(f"it has only {config.num_hidden_layers} layers")
            config.num_hidden_layers = self.layer
            network = transformers.AutoModel.from_pretrained(
                self.name,
                config=config,
                dtype=self.dtype,
                attn_implementation="eager",
                use_safetensors=True,
                **_NO_CODE,
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.name, add_prefix_space=True, **_NO_CODE
            )
        except (OSError, ValueError) as error:
            raise EvtorchError(f"cannot load the encoder {self.name}: {error}") from None
        finally:
            transformers.logging.set_verbosity(level)
        return tokenizer, network.to(self.device).eval()

    @cached_property
    def identity(self) -> list[Any]:
        """What decides the results. A folder's weights may be replaced under the same name."""
        files = sorted(Path(self.name).glob("*.safetensors"))
        stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return [self.name, stamps, self.layer, self.device.type, str(self.dtype)]

    def encode(self, document: Document, anaphors: Ints, verbs: Ints, cache: Cache) -> Arrays:
        """Encode the words in scope. ``anaphors`` and ``verbs`` are sorted token positions.

        Returns:
            ``vectors``, ``[tokens, width]``, standardised; ``pairs``, ``[2, pairs]``, the anaphors
            and verbs that share a window; and ``attention``, ``[pairs, 2 · heads]``, the square
            root of each head's weight in both directions, in 255ths.
        """
        words, scope = document.words, document.scope or [(0, len(document.words))]
        wanted = np.concatenate([np.arange(*span) for span in scope])

        def build() -> Arrays:
            arrays, (mean, spread) = self._run(words, wanted, anaphors, verbs), self._standard
            return arrays | {"vectors": ((arrays["vectors"] - mean) / spread).astype(np.float16)}

        key = [self.identity, words, scope, anaphors.tolist(), verbs.tolist()]
        arrays = cache.of_code(Path(__file__), _CALIBRATION).get(key, build)
        vectors = np.zeros((len(words), arrays["vectors"].shape[1]), np.float32)
        vectors[wanted] = arrays["vectors"]
        return arrays | {"vectors": vectors}

    @cached_property
    def _standard(self) -> tuple[np.ndarray, np.ndarray]:
        """Each dimension's mean and spread on a fixed text. A few would drown out the rest."""
        words, none = read_text(_CALIBRATION).split(), np.zeros(0, np.int64)
        vectors = self._run(words, np.arange(len(words)), none, none)["vectors"]
        return vectors.mean(axis=0), vectors.std(axis=0) + 1e-6

    @torch.inference_mode()
    def _run(self, words: list[str], wanted: Ints, anaphors: Ints, verbs: Ints) -> Arrays:
        tokenizer, network = self.loaded
        plain = [word.translate(PLAIN) for word in words]
        split = tokenizer(plain, is_split_into_words=True, verbose=False)
        opening, *pieces, closing = split["input_ids"]
        first = np.searchsorted(split.word_ids()[1:-1], np.arange(len(words) + 1))
        vectors, pairs, weights = [], [], []
        for start, end, own in _windows(first, wanted):
            window = torch.tensor([[opening, *pieces[start:end], closing]], device=self.device)
            output = network(window, output_attentions=True)
            place = first.clip(start, end) - start
            vectors.append(_means(output.last_hidden_state[0], place[own], place[own + 1]))

            here = np.flatnonzero(np.isin(anaphors, own))
            there = np.flatnonzero((first[verbs] >= start) & (first[verbs] < end))
            apart = abs(place[anaphors[here], None] - place[verbs[there]])
            rows, columns = np.nonzero(apart <= _BEFORE)
            pairs.append(np.stack([here[rows], there[columns]]))
            ours, theirs = place[anaphors[here[rows]]] + 1, place[verbs[there[columns]]] + 1
            heads = torch.cat(output.attentions).flatten(0, 1)
            both = torch.cat([heads[:, ours, theirs], heads[:, theirs, ours]]).T
            weights.append(both.float().sqrt_().mul_(255).round_().byte().numpy(force=True))
        arrays = np.vstack(vectors), np.hstack(pairs), np.vstack(weights)
        return dict(zip(("vectors", "pairs", "attention"), arrays, strict=True))


def _means(states: Tensor, start: Ints, end: Ints) -> np.ndarray:
    """Each word's mean over its subwords. The first state is the opening mark's."""
    sums = states.float().cumsum(0)
    return (sums[end] - sums[start]).numpy(force=True) / (end - start).clip(1)[:, None]


def _windows(first: Ints, words: Ints) -> Iterator[tuple[int, int, Ints]]:
    """Subword ranges, with the words that take their vectors from each."""
    total = int(first[-1])
    while len(words):
        start = max(0, int(first[words[0]]) - _BEFORE)
        end = min(total, start + _WINDOW)
        count = len(words) if end == total else np.searchsorted(first[words], end - _AFTER)
        yield start, min(end, int(first[words[count - 1] + 1]) + 2 * _AFTER), words[:count]
        words = words[count:]


# Weights are large, so a process holds each encoder once.
shared_encoder = cache(Encoder)
