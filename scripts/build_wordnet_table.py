"""Derive ``evtorch/instances/wordnet.json.xz`` from WordNet 3.0, read through NLTK.

    python -m nltk.downloader wordnet
    python scripts/build_wordnet_table.py

Or give a folder of WordNet's database files, such as Debian's ``/usr/share/wordnet``.
"""

import json
import lzma
import shutil
import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

TABLE = Path(__file__).parents[1] / "evtorch" / "instances" / "wordnet.json.xz"


class EnglishOnly(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """The mapping serves other languages, and would look for NLTK's own copy."""


def open_folder(folder: Path, scratch: Path) -> WordNetCorpusReader:
    shutil.copytree(folder, scratch, dirs_exist_ok=True)
    # NLTK needs the lexicographers' file names, which Debian leaves out and the table does not use.
    lines = (f"{at:02} other 0\n" for at in range(45))
    (scratch / "lexnames").write_text("".join(lines))
    nltk.data.path.append(str(scratch))
    with warnings.catch_warnings(action="ignore"):
        return EnglishOnly(str(scratch), None)


def derive(wordnet: Any) -> dict[str, Any]:
    """Single lower-case words only, since the features compare head words."""
    if wordnet.get_version() != "3.0":
        raise SystemExit(f"this is WordNet {wordnet.get_version()}, not 3.0")
    table: dict[str, Any] = {"synonyms": {}, "irregular": {}}
    verbs_of = defaultdict(set)
    for part, name in ("n", "noun"), ("v", "verb"):
        synonyms: dict[str, set[str]] = defaultdict(set)
        for synset in wordnet.all_synsets(part):
            lemmas = [lemma for lemma in synset.lemmas() if "_" not in lemma.name()]
            for lemma in lemmas:
                word = lemma.name().lower()
                synonyms[word] |= {other.name().lower() for other in lemmas} - {word}
                for form in lemma.derivationally_related_forms():
                    pair = {part: word, form.synset().pos(): form.name().lower()}
                    if pair.keys() == {"n", "v"} and "_" not in form.name():
                        verbs_of[pair["n"]].add(pair["v"])
        table["synonyms"][part] = {word: " ".join(sorted(each)) for word, each in synonyms.items()}
        with wordnet.open(f"{name}.exc") as lines:
            rows = [line.split() for line in lines if "_" not in line]
        table["irregular"][part] = {row[0]: row[1] for row in rows}
    table["verbs_of"] = {noun: " ".join(sorted(verbs)) for noun, verbs in verbs_of.items()}
    return table


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        given = [open_folder(Path(folder), Path(scratch)) for folder in sys.argv[1:2]]
        table = derive(given[0] if given else nltk.corpus.wordnet)
    TABLE.write_bytes(lzma.compress(json.dumps(table, sort_keys=True).encode()))
    print(f"Wrote {TABLE.stat().st_size:,} bytes to {TABLE}")


if __name__ == "__main__":
    main()
