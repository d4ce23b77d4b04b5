"""Reads Markdown as a flat run of blocks, each with the heading and the lines that introduce it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n.*?\n\1[ \t]*(?:\r?\n|\Z)", re.S)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_TAG_LINE = re.compile(r"^[ \t]*</?[A-Za-z][^<>\n]*>[ \t]*\r?$", re.M)
_BULLET = re.compile(r"^([ \t]*)[•◦▪–] ", re.M)  # As a word processor writes them.
_MARKUP = re.compile(
    r"(`[^`]+`)|!\[[^\[\]]*\]\([^()]*\)|\[([^\[\]]*)\]\([^()]*\)|\*\*|(?<![\w*/.])[*_](\w[\w ]*)(?<!_)[*_](?![\w*/])"
)
# Markdown would run a line such as "Never:" into its neighbours, and what follows would then mean its opposite.
_LABEL_LINE = re.compile(r"^(?:\*\*)?[A-Z][\w '’]{0,30}(?::|:\*\*|\*\*:?)[ \t]*\r?$", re.M)
_BOLD_LINE = re.compile(r"\*\*[^*.!]+\*\*")


class Block(NamedTuple):
    form: Literal["paragraph", "item", "row", "code"]
    text: str
    """As it was written. A table's row is its cells, named by their columns."""
    headings: tuple[str, ...]
    """Those that it stands under, the outermost first."""
    leads: tuple[str, ...]
    """The lines that open its list or code, such as "Never:", the outermost first."""
    language: str = ""


def blocks(text: str) -> Iterator[Block]:
    """Front matter, comments and quotations are left out, since they are not the writer speaking."""
    from markdown_it.tree import SyntaxTreeNode

    text = text.removeprefix("\ufeff").replace("\xa0", " ")  # Pasted from a page, a bullet may have a no-break space.
    body = _TAG_LINE.sub("", _COMMENT.sub("", _FRONT_MATTER.sub("", text)))
    body = _LABEL_LINE.sub(r"\n\g<0>\n", _BULLET.sub(r"\1- ", body))
    yield from _walk(SyntaxTreeNode(_parser().parse(body)).children, {}, ())


def plain(text: str) -> str:
    """On one line, with no emphasis, images or link targets. Inline code keeps its marks."""
    return " ".join(_MARKUP.sub(lambda match: match[1] or match[2] or match[3] or "", text).split())


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def _walk(nodes: Sequence["SyntaxTreeNode"], headings: dict[int, str], outer: tuple[str, ...]) -> Iterator[Block]:
    leads = outer
    for node in nodes:
        above = tuple(headings.values())
        if node.type == "heading":
            level = int(node.tag[1])
            headings = {at: name for at, name in headings.items() if at < level} | {level: plain(_source(node))}
        elif node.type == "paragraph":
            text, following = _source(node), node.next_sibling
            form: Literal["item", "paragraph"] = "item" if node.level else "paragraph"
            opens = following is not None and following.type.endswith(("list", "fence", "code_block", "table"))
            label = _BOLD_LINE.fullmatch(text) or (form == "item" and not text.endswith((".", "!")))
            if _LABEL_LINE.fullmatch(text) or (opens and (plain(text).endswith(":") or label)):
                before, _, lead = text.rpartition(". " if ". " in text else "\0")
                if before:
                    yield Block(form, f"{before}.", above, outer)
                leads = (*outer, plain(lead))
                continue
            yield Block(form, text, above, leads)
        elif node.type.endswith("list"):
            for item in node.children:
                yield from _walk(item.children, headings, leads)
        elif node.type in ("fence", "code_block"):
            yield Block("code", node.content, above, leads, node.info.strip().lower())
        elif node.type == "table":
            yield from (Block("row", row, above, leads) for row in _rows(node))
        leads = outer


def _rows(table: "SyntaxTreeNode") -> Iterator[str]:
    names, *rows = ([_source(cell) for cell in row.children] for part in table.children for row in part.children)
    for first, *cells in rows:
        named = len(cells) > 1
        rest = [f"{name} {cell}" if named else cell for name, cell in zip(names[1:], cells, strict=True) if cell]
        yield ": ".join(filter(None, (first, "; ".join(rest))))


def _source(node: "SyntaxTreeNode") -> str:
    return node.children[0].content
