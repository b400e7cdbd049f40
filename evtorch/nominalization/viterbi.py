"""The best state sequences of many sentences at once, in O(tokens · choices²)."""

import torch
from torch import Tensor


def viterbi(states: Tensor, emissions: Tensor, transitions: Tensor, lengths: Tensor) -> Tensor:
    """``[tokens]`` which of its choices each token takes. Sentences are laid end to end.

    Args:
        states: ``[tokens, choices]`` the states that each token may be in.
        emissions: ``[tokens, choices]`` log-probabilities.
        transitions: ``[states + 1, states + 1]`` log-probabilities; the last is a sentence's edge.
        lengths: ``[sentences]``, each above 0.
    """
    # Longest first, so that the sentences that reach a position are always the leading ones.
    ordered, order = lengths.sort(descending=True, stable=True)
    starts = (lengths.cumsum(0) - lengths)[order]
    reaching = ordered.bincount().flip(0).cumsum(0).flip(0)[1:].tolist()
    best, back = torch.empty_like(emissions), torch.zeros_like(states)
    best[starts] = transitions[-1, states[starts]] + emissions[starts]
    for position, count in enumerate(reaching[1:], 1):
        here = starts[:count] + position
        moves = transitions[states[here - 1].unsqueeze(2), states[here].unsqueeze(1)]
        value, back[here] = (best[here - 1].unsqueeze(2) + moves).max(1)
        best[here] = value + emissions[here]

    chosen, ends = torch.empty_like(states[:, 0]), starts + ordered - 1
    chosen[ends] = (best[ends] + transitions[states[ends], -1]).argmax(1)
    for position, count in reversed(list(enumerate(reaching[1:], 1))):
        here = starts[:count] + position
        chosen[here - 1] = back[here, chosen[here]]
    return chosen
