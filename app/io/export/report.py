"""A report as plain text and as HTML. Users' text stays text in both."""

import html
import re
from collections.abc import Callable, Sequence

from app.io.export.tables import as_plain_cell
from app.report.summary import Report, ReportTable

_NUMBER = re.compile(r"-?\d+(\.\d*)?(e-?\d+)?")
_RULE = "1px solid #808080"


def report_text(report: Report) -> str:
    """Cells are separated by tabs, so that it pastes into a spreadsheet."""
    tables = ([table.header, *table.rows] for table in report.tables)
    blocks: list[Sequence[Sequence[str]]] = [[[report.title]], report.facts, *tables]
    blocks.append(_remarks(report))
    return "\n\n".join("\n".join("\t".join(map(_safe, row)) for row in rows) for rows in blocks)


def report_html(report: Report) -> str:
    """For the clipboard, from which it may reach a spreadsheet."""
    title = f"<p><b>{html.escape(_safe(report.title))}</b></p>"
    head = '<head><meta charset="utf-8"></head>'
    return f"<html>{head}<body>{title}{_body(report, _safe)}</body></html>"


def printed_html(report: Report) -> str:
    """Without the title, for a page."""
    return _body(report, _typeset)


def on_one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).strip()


def _typeset(text: str) -> str:
    return text.replace("-", "−") if _NUMBER.fullmatch(text) else on_one_line(text)


def _safe(text: str) -> str:
    """A spreadsheet takes a pasted cell out of its double quotes, and may then run it."""
    cell = on_one_line(text)
    if cell.startswith('"'):
        return f"'{cell}"
    return cell if _NUMBER.fullmatch(cell) else as_plain_cell(cell)


def _remarks(report: Report) -> list[tuple[str, str]]:
    return [*report.remarks, *(("Note", note) for note in report.notes)]


def _body(report: Report, cleaned: Callable[[str], str]) -> str:
    def escaped(text: str) -> str:
        return html.escape(cleaned(text))

    tables = (_table(table, escaped) for table in report.tables)
    return "".join([_facts(report.facts, escaped), *tables, _facts(_remarks(report), escaped)])


def _facts(facts: list[tuple[str, str]], escaped: Callable[[str], str]) -> str:
    style = "padding: 1px 12px 1px 0; vertical-align: top"
    rows = (
        f'<tr><td style="{style}; white-space: nowrap"><b>{escaped(label)}</b></td>'
        f'<td style="{style}">{escaped(text)}</td></tr>'
        for label, text in facts
    )
    return f'<table cellspacing="0" style="margin-top: 10px">{"".join(rows)}</table>'


def _table(table: ReportTable, escaped: Callable[[str], str]) -> str:
    """Ruled above, below and under its header, as journals set tables."""

    def row(cells: list[str], tag: str, rules: str) -> str:
        styles = [f"padding: 1px 0; {rules}"]
        if tag == "td":  # a heading may wrap, and so may a name
            rules += "; white-space: nowrap"
        styles += [f"padding: 1px 0 1px 12px; {rules}"] * (len(cells) - 1)
        parts = (
            f'<{tag} align="{"right" if index else "left"}" style="{style}">{escaped(cell)}</{tag}>'
            for index, (cell, style) in enumerate(zip(cells, styles, strict=True))
        )
        return f"<tr>{''.join(parts)}</tr>"

    rows = [
        row(table.header, "th", f"border-top: {_RULE}; border-bottom: {_RULE}"),
        *(row(cells, "td", "vertical-align: top") for cells in table.rows[:-1]),
        *(row(cells, "td", f"border-bottom: {_RULE}") for cells in table.rows[-1:]),
    ]
    style = "border-collapse: collapse; margin-top: 10px"
    return f'<table cellspacing="0" style="{style}">{"".join(rows)}</table>'
