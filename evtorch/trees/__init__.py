"""The bracket parser, packed storage, and the numbering of distinct subtrees."""

from evtorch.trees.brackets import BracketError, parse_each, parse_text, to_brackets
from evtorch.trees.packed import Trees, pack
from evtorch.trees.subtrees import Production, Subtrees, share_subtrees

__all__ = [
    "BracketError",
    "Production",
    "Subtrees",
    "Trees",
    "pack",
    "parse_each",
    "parse_text",
    "share_subtrees",
    "to_brackets",
]
