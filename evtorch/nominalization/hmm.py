"""HMM-1 and HMM-2, reconstructed: bigram taggers with one nominalised state, or one per class.

The input is tagged, so only a verb has a choice of state: its class, or nominalised.
"""

import numpy as np
import torch

from evtorch.nominalization.text import Keys, Text, joint, look_up, tally
from evtorch.nominalization.viterbi import viterbi
from evtorch.storage import Arrays


def _choices(text: Text, per_class: bool) -> Keys:
    """``[tokens, 2]`` each token's plain and nominalised state."""
    nominal = joint(1, text.tag * np.uint64(per_class))
    return np.column_stack([text.tag, np.where(text.is_verb, nominal, text.tag)])


def fit(text: Text, per_class: bool) -> Arrays:
    keys = np.choose(text.nominal, _choices(text, per_class).T)
    names, state = np.unique(keys, return_inverse=True)
    # After the known states come one for any unknown state, and the edge.
    counts, edge = np.zeros((len(names) + 2,) * 2), len(names) + 1
    opens = np.diff(text.sentence, prepend=-1) != 0
    np.add.at(counts, (np.where(opens, edge, np.roll(state, 1)), state), 1)
    np.add.at(counts, (state[np.roll(opens, -1)], edge), 1)
    counts += (counts.sum(axis=0) + 1) / (counts.sum() + len(counts))
    emitted = joint(keys, text.word)
    kinds = state[np.unique(emitted, return_index=True)[1]]
    return {
        "states": np.stack([names, np.arange(len(names), dtype=np.uint64)]),
        "transitions": np.log(counts / counts.sum(axis=1, keepdims=True)),
        "emitted": tally(emitted),
        "tokens": np.bincount(state, minlength=edge),
        "kinds": np.bincount(kinds, minlength=edge).clip(1),
    }


def score(arrays: Arrays, text: Text, per_class: bool, device: torch.device | str) -> np.ndarray:
    """``[verbs]`` 1 where the best path is nominalised, and otherwise -1."""
    keys, unknown = _choices(text, per_class), arrays["states"].shape[1]
    states = look_up(arrays["states"], keys.ravel(), unknown).astype(np.int64).reshape(-1, 2)
    seen = look_up(arrays["emitted"], joint(keys, text.word[:, None]).ravel()).reshape(-1, 2)
    # Witten-Bell: a state keeps as many counts for new words as it has had kinds of word.
    spare = arrays["kinds"][states]
    emissions = np.log((seen + spare / arrays["kinds"].sum()) / (arrays["tokens"][states] + spare))
    lengths = np.unique(text.sentence, return_counts=True)[1]
    inputs = states, emissions, arrays["transitions"], lengths
    chosen = viterbi(*(torch.tensor(each, device=device) for each in inputs))
    return 2.0 * chosen.numpy(force=True)[text.verbs] - 1
