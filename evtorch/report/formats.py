"""Tables and pages as Markdown, CSV, LaTeX and HTML. Text is escaped in each."""

import csv
import re
from base64 import b64encode
from html import escape
from io import StringIO

from evtorch.report.figures import Picture
from evtorch.report.tables import Table

TITLE = "evtorch report"
Section = Table | Picture

_MARKDOWN = re.compile(r"[\\`*\[\]|<&$~]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.15rem; margin-top: 2.2rem; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; text-align: right; white-space: nowrap; }
th { border-bottom: 2px solid #1f2328; }
tr:nth-child(even) td { background: #f4f6f8; }
th:first-child, td:first-child { text-align: left; white-space: normal; }
section p { color: #59636e; margin: .4rem 0; }
ul { background: #fff8e1; padding: .7rem 2rem; }
img { max-width: 100%; }
"""


def as_csv(table: Table) -> str:
    out = StringIO()
    # A spreadsheet would run a cell that starts like a formula.
    rows = [[re.sub(r"^[-=+@]", r"'\g<0>", cell) for cell in row] for row in table.rows]
    csv.writer(out, lineterminator="\n").writerows([table.header, *rows])
    return out.getvalue()


def as_latex(table: Table) -> str:
    header, *rows = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in [table.header, *table.rows]
    )
    begin = rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}"
    return "\n".join([begin, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


def as_markdown(introduction: str, problems: list[str], sections: list[Section]) -> str:
    def plain(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))

    blocks = [f"# {TITLE}", plain(introduction), "\n".join(f"- {plain(x)}" for x in problems)]
    for section in sections:
        if isinstance(section, Picture):
            body = f"![{section.title}]({section.name}.svg)"
        else:
            lines = [list(map(plain, row)) for row in [section.header, *section.rows]]
            lines.insert(1, ["---", *["--:"] * (len(section.header) - 1)])
            body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        blocks += [f"## {section.title}", body, plain(section.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_html(introduction: str, problems: list[str], sections: list[Section]) -> str:
    def each(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{TITLE}</title><style>{_STYLE}</style><h1>{TITLE}</h1>",
        each("p", [introduction]),
        f"<ul>{each('li', problems)}</ul>" if problems else "",
    ]
    for section in sections:
        if isinstance(section, Picture):
            data = b64encode(section.svg.encode()).decode()
            body = f'<img alt="{section.title}" src="data:image/svg+xml;base64,{data}">'
        else:
            rows = [each("th", section.header), *(each("td", row) for row in section.rows)]
            body = f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
        title, note = each("h2", [section.title]), each("p", [section.note])
        parts.append(f"<section>{title}{body}{note}</section>")
    return "\n".join([*parts, "</html>\n"])
