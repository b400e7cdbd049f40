"""Contextual vectors and attention from a frozen transformer, over overlapping windows."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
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
        try:
            with _hushed(transformers.logging):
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
            ``vectors``, ``[tokens, width]``, standardised; ``pairs``, ``[pairs, 2]``, the anaphors
            and verbs that lie close; ``attention``, ``[pairs, 2 · heads]``, each head's weight in
            both directions; and ``backward``, ``[anaphors, 2 · heads]``, its largest weights
            between an anaphor and an earlier one. Weights are bytes on a log scale.
        """
        words, scope = document.words, document.scope or [(0, len(document.words))]
        wanted = np.concatenate([np.arange(*span) for span in scope])

        def build() -> Arrays:
            arrays, (mean, spread) = self._run(words, wanted, anaphors, verbs), self._standard
            return arrays | {"vectors": ((arrays["vectors"] - mean) / spread).astype(np.float16)}

        key = [self.identity, words, scope, anaphors.tolist(), verbs.tolist()]
        arrays = cache.of_code(Path(__file__), _CALIBRATION).get(key, build)
        vectors = np.zeros((len(words), arrays["vectors"].shape[1]), np.float16)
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
        parts = []
        for start, end, own in _windows(first, wanted):
            window = torch.tensor([[opening, *pieces[start:end], closing]], device=self.device)
            output = network(window, output_attentions=True)
            place = first.clip(start, end) - start
            vectors = _means(output.last_hidden_state[0], place[own], place[own + 1])

            here = np.flatnonzero(np.isin(anaphors, own))
            there = np.flatnonzero((first[verbs] >= start) & (first[verbs] < end))
            others = anaphors[(first[anaphors] >= start) & (first[anaphors] < end)]
            ours, theirs = place[anaphors[here]], place[np.append(verbs[there], others)]
            weights = _between(output.attentions, ours + 1, theirs + 1)
            to_verbs, to_others = np.split(weights, [len(there)], axis=1)
            to_verb, to_other = np.split(ours[:, None] - theirs, [len(there)], axis=1)
            rows, columns = np.nonzero(abs(to_verb) <= _BEFORE)
            earlier = (to_other > 0) & (to_other <= _BEFORE)
            backward = (to_others * earlier[:, :, None]).max(axis=1, initial=0)
            pairs = np.column_stack([here[rows], there[columns]])
            parts.append((vectors, pairs, to_verbs[rows, columns], backward))
        names = "vectors", "pairs", "attention", "backward"
        return dict(zip(names, map(np.vstack, zip(*parts, strict=True)), strict=True))


@contextmanager
def _hushed(logging: Any) -> Iterator[None]:
    """Loading would list the weights of the layers left out, and draw bars into a log file."""
    level = logging.get_verbosity()
    hide = logging.is_progress_bar_enabled() and not sys.stderr.isatty()
    logging.set_verbosity_error()
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if hide:
            logging.enable_progress_bar()


def _between(layers: tuple[Tensor, ...], ours: Ints, theirs: Ints) -> np.ndarray:
    """``[ours, theirs, 2 · heads]``. On a log scale, the faint weights to far words count too."""
    ways = (ours[:, None], theirs), (theirs, ours[:, None])
    weights = torch.cat([layer[0][:, rows, columns] for rows, columns in ways for layer in layers])
    steps = weights.float().sqrt_().mul_(128).log1p_().mul_(52).round_().byte()
    return steps.permute(1, 2, 0).contiguous().numpy(force=True)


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
