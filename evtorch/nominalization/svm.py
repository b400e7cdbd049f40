"""A linear SVM over a wider context, the verb's characters and its contextual vector."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from scipy import sparse

from evtorch.kernels import Compute, Examples, FlatKernel, Kernel
from evtorch.nominalization.text import Keys, Text, joint, keys_of
from evtorch.storage import Arrays
from evtorch.svm import DualSolver

# About the length of the rest of an example, which is a 1 for each template.
_VECTOR_LENGTH = 6
_PUNCTUATION = keys_of(["w", "COMMACATEGORY", "PERIODCATEGORY", "SEMICOLONCATEGORY"])


def _templates(text: Text) -> Iterator[tuple[Keys, ...]]:
    word, tag, first, last, length, verb = (
        {offset: text.beside(values, offset) for offset in range(-3, 4)}
        for values in (text.word, text.tag, text.first, text.last, text.length, text.is_verb)
    )
    earlier, later = _verbs_in_clause(text)
    for own in word, tag, first, last, length:
        yield (own[0],)
        for side in -1, 1:
            yield own[0], tag[side]
            yield (own[side],)
    for side in -1, 1:
        yield (word[2 * side],)
        yield (tag[2 * side],)
        yield word[0], word[side]
        yield length[0], word[side]
        yield length[0], length[side], tag[side]
        yield tag[side], tag[2 * side]
        yield word[side], tag[2 * side]
        yield tag[side], word[2 * side]
        yield tag[side], tag[2 * side], tag[3 * side]
        yield tag[-side], tag[side], tag[2 * side]
        yield word[side], tag[-side]
        yield earlier, later, tag[side]
    yield tag[-1], tag[1]
    yield tag[-1], tag[0], tag[1]
    yield verb[-2], verb[-1], verb[1], verb[2], length[0]
    yield earlier, later, length[0]
    yield (text.word[np.append(text.verbs[:1], text.verbs[:-1])] * (earlier > 0),)


def _verbs_in_clause(text: Text) -> tuple[Keys, Keys]:
    """``[verbs]`` how many others come before and after it between punctuation, up to two."""
    breaks = np.isin(text.tag, _PUNCTUATION) | (np.diff(text.sentence, prepend=-1) != 0)
    clause, own = breaks.cumsum()[text.verbs], np.arange(len(text.verbs))
    before = own - np.searchsorted(clause, clause)
    after = np.searchsorted(clause, clause, side="right") - own - 1
    return before.clip(max=2).astype(np.uint64), after.clip(max=2).astype(np.uint64)


def _features(text: Text) -> Keys:
    """``[verbs, templates]``."""
    return np.column_stack([joint(at, *parts) for at, parts in enumerate(_templates(text))])


def fit(
    text: Text,
    costs: tuple[float, float],
    tol: float,
    compute: Compute,
    drive: Callable[[DualSolver], None],
) -> Arrays:
    """``costs`` are C for a plain verb and for a nominalised one."""
    features, nominal = _features(text), text.nominal[text.verbs]
    names, columns = np.unique(features.ravel(), return_inverse=True)
    offsets = np.arange(len(features) + 1) * features.shape[1]
    matrix = sparse.csr_array((np.ones(features.size), columns.astype("i4"), offsets))
    vectors = text.vectors[text.verbs].astype(float)
    mean, scale = vectors.mean(axis=0), _VECTOR_LENGTH / (vectors.std(axis=0) + 1e-6)
    scale /= max(len(scale), 1) ** 0.5
    vectors = (vectors - mean) * scale
    kernel: Kernel = FlatKernel(normalize=False, position=0)
    if vectors.size:
        kernel += FlatKernel(normalize=False, position=1)
    gram = kernel.gram(kernel.to(**vars(compute)).encode(Examples(vectors=(matrix, vectors))))
    targets = torch.tensor([[-1, 1], costs], dtype=torch.float64, device=compute.device)
    labels, own_costs = targets[:, nominal.astype(int)]
    drive(solver := DualSolver(gram, labels, own_costs, True, tol, compute))
    coef = solver.coef.numpy(force=True)
    weights, direction = coef @ matrix, coef @ vectors * scale
    used, bias = np.flatnonzero(weights), np.array([solver.intercept - mean @ direction])
    return {"names": names[used], "weights": weights[used], "direction": direction, "bias": bias}


def score(arrays: Arrays, text: Text) -> np.ndarray:
    """``[verbs]`` margins."""
    names, features = arrays["names"], _features(text)
    at = np.searchsorted(names, features).clip(max=len(names) - 1)
    sparse_part = (arrays["weights"][at] * (names[at] == features)).sum(axis=1)
    return sparse_part + text.vectors[text.verbs] @ arrays["direction"] + arrays["bias"]
