"""The manual's Python runs as it is printed, and its links lead somewhere."""

import re

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "evtorch/models/README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_blocks(page):
    blocks, names = re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text("utf-8")), {}
    for block in blocks:
        exec(block, names)
    return names


def test_the_library_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_blocks("docs/library.md")
    assert names["svm"].predict(names["examples"]).tolist() == [1, 1, 0, 0]
    assert (tmp_path / "instances.dat").read_text().count("\n") == len(names["data"].labels)


def test_the_page_on_own_text_runs(parser, shipped_encoder, capsys):
    run_blocks("docs/text.md")
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith("The attack struck")
    assert second.startswith("Her resignation resigned")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
