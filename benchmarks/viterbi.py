"""Time our Viterbi beside NLTK's HMM tagger, on one model and every state.

python benchmarks/viterbi.py
"""

from time import perf_counter

import numpy as np
import torch
from nltk import LidstoneProbDist
from nltk.tag.hmm import HiddenMarkovModelTrainer
from timing import header, row, timed

from evtorch.corpus.download import default_root
from evtorch.nominalization.formats import read_lines
from evtorch.nominalization.viterbi import viterbi


def main() -> None:
    lines = read_lines(default_root("sinica_treebank") / "parsed", "sinica", "utf-8")
    tagged = [[(token.word, token.tag or "Nv") for token in line.tokens] for _, line in lines]
    tagger = HiddenMarkovModelTrainer().train_supervised(
        tagged[:9000], lambda counts, bins: LidstoneProbDist(counts, 0.1, bins)
    )
    sentences = [[word for word, _ in sentence] for sentence in tagged[9000:]]
    words = [word for sentence in sentences for word in sentence]
    # NLTK's tables are filled before it is timed, and ours are copied from them.
    tagger._create_cache()
    tagger._update_cache(words)
    starts, outputs, moves, symbols = tagger._cache
    start = perf_counter()
    theirs = [tag for sentence in sentences for tag in tagger.best_path(sentence)]
    seconds = perf_counter() - start

    transitions = torch.tensor(np.pad(np.vstack([moves, starts]), ((0, 0), (0, 1))))

    def work() -> list[str]:
        emissions = torch.tensor(outputs.T[[symbols[word] for word in words]])
        states = torch.arange(len(moves)).expand(len(words), -1)
        chosen = viterbi(states, emissions, transitions, torch.tensor(list(map(len, sentences))))
        return [tagger._states[state] for state in chosen.tolist()]

    ours, tags = timed(work, 5)
    header("Work", "NLTK, s", "evtorch, s", "Times faster", "Tags that differ")
    name, differ = f"{len(words):,} tokens, {len(moves)} states", np.not_equal(tags, theirs).sum()
    row(name, f"{seconds:.2f}", f"{ours:.3f}", f"{seconds / ours:.0f}", differ)


if __name__ == "__main__":
    main()
