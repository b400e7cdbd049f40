"""Time one fold of each experiment, from start to exit with no cache, at three sizes.

python benchmarks/experiments.py [EXPERIMENT ...]
"""

import sys
import tempfile
from pathlib import Path

import workloads
from timing import command_seconds, header, row

from evtorch.corpus.writers import as_conll2012
from evtorch.evaluation import shuffled
from evtorch.instances.gold import gold_links
from evtorch.run.launch import CONF

DOCUMENTS = (4, 20, 200)


def write_corpora(folder: Path) -> None:
    """GUM's documents in the CoNLL-2012 form. The smallest corpus needs those that have links."""
    documents = {each.name: each for each in workloads.documents()}
    names = sorted(shuffled(documents, 1), key=lambda name: not gold_links(documents[name]))
    for count in DOCUMENTS:
        (folder / str(count)).mkdir()
        for name in names[:count]:
            text = as_conll2012(documents[name])
            (folder / str(count) / f"{name}.gold_conll").write_text(text, "utf-8")


def main() -> None:
    known = sorted({path.stem for path in (CONF / "experiment").iterdir()} - {"nominalization"})
    with tempfile.TemporaryDirectory() as name:
        write_corpora(folder := Path(name))
        header("`experiment=`", *(f"{count} documents" for count in DOCUMENTS))
        for experiment in sys.argv[1:] or known:
            line = f"train experiment={experiment} data=conll2012 cache_dir=null eval.fold=0"
            sizes = (f"data.root='{count}' eval.folds={min(count, 10)}" for count in DOCUMENTS)
            row(f"`{experiment}`", *(command_seconds(folder, f"{line} {size}") for size in sizes))


if __name__ == "__main__":
    main()
