"""A report as GitHub-flavoured Markdown, in which no text from a user, a model or a tool can become markup."""

import re
from typing import assert_never

from .content import Block, Bullets, Listing, Picture, Report, Table, spans

# A pull request's description holds 65,536 characters.
LISTING_LIMIT = 40_000
BULLET_LIMIT = 100
MARKUP = re.compile(r"[\\`*\[\]<>&~|#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
# No backslash keeps GitHub from notifying whoever is named. A code span does.
MENTION = re.compile(r"(?<!\w)(@[\w/-]+)")
LIST_NUMBER = re.compile(r"^\d{1,9}(?=[.)](?: |$))")


def as_markdown(report: Report) -> str:
    parts = [f"## {_inline(report.headline)}", f"> {_inline(report.objective)}", _inline(report.detail)]
    parts.append(_inline(" · ".join(report.facts)))
    for title, blocks in report.sections.items():
        parts += [f"### {title}", *map(_block, blocks)]
    return "\n\n".join(filter(None, parts)).encode(errors="replace").decode() + "\n"


def _block(block: Block) -> str:
    match block:
        case Bullets(items):
            more = [f"and {len(items) - BULLET_LIMIT:,} more"] * (len(items) > BULLET_LIMIT)
            return "\n".join(f"- {_inline(item)}" for item in [*items[:BULLET_LIMIT], *more])
        case Table(table, caption):
            headings, *rows = table
            lines = [_row(headings), "|" + " --- |" * len(headings), *map(_row, rows)]
            return "\n".join([_inline(caption), "", *lines]).lstrip()
        case Listing(caption, text, language):
            if len(text) > LISTING_LIMIT:
                caption, text = f"{caption} (cut short; the HTML report has more)", text[:LISTING_LIMIT]
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{_inline(caption)}\n\n{fence}{language}\n{text.rstrip()}\n{fence}"
        case Picture(caption):
            return f"The HTML report has a screenshot of {_inline(caption)}."
        case _:
            assert_never(block)


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(_inline(cell, in_table=True) for cell in cells)} |"


def _inline(text: str, *, in_table: bool = False) -> str:
    pieces = []
    for is_code, piece in spans(" ".join(text.split())):
        # In a table, a bar ends the cell even inside a code span.
        code = piece.replace("|", r"\|") if in_table else piece
        pieces.append(f"`{code}`" if is_code else _literal(piece))
    # Two spans that touch would read as one with other delimiters.
    return LIST_NUMBER.sub(r"\g<0>\\", "".join(pieces).replace("``", "` `"))


def _literal(text: str) -> str:
    parts = enumerate(MENTION.split(text))
    return "".join(f"`{part}`" if index % 2 else MARKUP.sub(r"\\\g<0>", part) for index, part in parts)
