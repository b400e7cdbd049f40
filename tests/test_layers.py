"""Imports go one way."""

import ast

from helpers import ROOT

BASE = {"errors", "storage"}
MAY_IMPORT = {
    "errors": set(),
    "storage": BASE,
    "trees": BASE,
    "evaluation": BASE,
    "kernels": BASE | {"trees"},
    "svm": BASE | {"kernels"},
    "corpus": BASE | {"trees"},
    "text": BASE | {"trees", "corpus"},
    "instances": BASE | {"trees", "corpus"},
    "resolver": BASE | {"trees", "corpus", "text", "instances", "kernels", "svm", "evaluation"},
    "nominalization": BASE | {"trees", "corpus", "text", "kernels", "svm"},
    "report": BASE | {"evaluation"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def test_each_package_imports_only_those_below_it():
    for path in (ROOT / "evtorch").rglob("*.py"):
        package = path.relative_to(ROOT / "evtorch").parts[0].removesuffix(".py")
        names = [name.split(".") for name in imports(path)]
        if package in MAY_IMPORT:
            used = {name[1] for name in names if name[0] == "evtorch"}
            assert used <= MAY_IMPORT[package] | {package}, path
        assert package == "run" or not {name[0] for name in names} & {"hydra", "omegaconf"}, path
        assert "pickle" not in {name[0] for name in names}, path
