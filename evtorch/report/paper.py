"""The figures that Chen, Su and Tan (2010) report on OntoNotes 2.0, and Ma and Huang's F."""

from evtorch.report.runs import Role

Scores = tuple[float, float, float]
# A row's name, its system, and the paper's precision, recall and F if it has them.
Row = tuple[str, Role, Scores | None]

DETECTORS = {
    "hmm1": 64.7,
    "hmm2": 66.9,
    "classifier1": 71.9,
    "classifier2": 71.9,
    "classifier3": 73.0,
    "context_svm": None,
}

CHAINS = {"Event chains": 1235, "Object chains": 4952}
LINKS_BY_DISTANCE = (102, 436, 143, 66, 38, 69, 14, 15, 11, 13, 7, 63)

_WITHOUT: dict[str, Scores] = {
    "Morph": (8.74, 5.84, 6.99),
    "Synonym": (7.24, 4.63, 5.64),
    "Fixed_Pair": (9.94, 5.43, 7.01),
    "NE": (12.40, 7.04, 8.95),
    "Cont_Sim": (10.35, 4.63, 6.37),
    "Cont_Coref": (8.17, 4.43, 5.72),
    "Ante_Morph": (11.00, 6.64, 8.26),
    "Ante_Syn": (11.95, 7.04, 8.84),
    "Ante_NE": (10.36, 7.24, 8.51),
    "Gram_Role": (11.76, 6.64, 8.45),
    "Position": (47.47, 32.11, 38.31),
    "NP_Def": (11.85, 6.04, 7.99),
    "NP_Demo": (7.85, 4.23, 5.48),
    "NP_First": (12.98, 7.04, 9.12),
}
_FLAT: Row = ("Flat", Role("single", True, "none"), (43.87, 42.86, 43.35))
_SINGLE: Row = ("Flat + Min-Exp", Role("single", True, "min"), (65.78, 53.60, 59.01))
_TWIN: Row = ("Twin, Min-Exp", Role("twin", True, "min"), (66.41, 57.93, 61.36))

# A table's file name, its title, whether its first row is expected to be the best, and its rows.
TABLES: list[tuple[str, str, bool, list[Row]]] = [
    (
        "table6",
        "Table 6: leaving out one flat feature",
        True,
        [
            _FLAT,
            *(
                (f"without {name}", Role("single", True, "none", (name,)), scores)
                for name, scores in _WITHOUT.items()
            ),
        ],
    ),
    (
        "table7",
        "Table 7: one knowledge source",
        True,
        [
            _FLAT,
            ("Min-Exp", Role("single", False, "min"), (33.35, 19.95, 24.82)),
            ("Simple-Exp", Role("single", False, "simple"), (22.22, 8.45, 12.24)),
            ("Full-Exp", Role("single", False, "full"), (33.33, 5.63, 9.63)),
        ],
    ),
    (
        "table8",
        "Table 8: flat features with a tree",
        False,
        [
            _FLAT,
            _SINGLE,
            ("Flat + Simple-Exp", Role("single", True, "simple"), (62.85, 49.64, 55.43)),
            ("Flat + Full-Exp", Role("single", True, "full"), (64.56, 50.77, 56.77)),
        ],
    ),
    (
        "table9",
        "Table 9: single and twin candidates",
        False,
        [
            ("Single, Min-Exp", *_SINGLE[1:]),
            _TWIN,
            ("Twin, Simple-Exp", Role("twin", True, "simple"), None),
            ("Twin, Full-Exp", Role("twin", True, "full"), None),
        ],
    ),
    (
        "baselines",
        "The twin model and the rules",
        True,
        [
            _TWIN,
            ("Nearest verb", Role("nearest_verb", False, "none"), None),
            ("Nearest verb of the same root", Role("same_root", False, "none"), None),
        ],
    ),
]
