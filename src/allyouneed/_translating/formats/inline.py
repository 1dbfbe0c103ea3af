"""The marks inside a paragraph: Markdown's, and HTML's tags and entities."""

import functools
import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..passages import Kind, Part

CODE = "code|kbd|samp|tt|var"
AROUND_WORDS = (
    "a|abbr|b|bdi|bdo|big|c|cite|data|del|dfn|em|font|i|ins|lang|mark|q|s"
    f"|small|span|strike|strong|sub|sup|time|u|v|{CODE}"
)
BLOCK = (
    "article|aside|blockquote|body|br|button|caption|center|d[dlt]|details|div"
    "|figcaption|figure|footer|form|h[1-6r]|head|header|html|label|li|main"
    "|nav|[ou]l|option|p|pre|section|summary|t[dhr]|table|tbody|thead|title"
)
NESTING: dict[int, Kind] = {1: "open", -1: "close", 0: "atom"}
MARKS = {
    "softbreak": Part("soft", "\n"),
    "hardbreak": Part("layout", "  \n"),
    "link_open": Part("open", "["),
    "image": Part("point", ""),
}


def tag_part(raw: str, following: str, unknown: Kind) -> Part:
    """Outside HTML an `unknown` tag, such as <name>, is a placeholder."""
    kinds: dict[str, Kind] = {
        r"<(?![/a-z])|<(img|input|wbr)\b": "point",
        rf"<({AROUND_WORDS})(?![\w-])": "point"
        if raw[-2:] == "/>"
        else "open",
        rf"</({AROUND_WORDS})(?![\w-])": "close",
        r"<br\b": "break" if following.lstrip()[:1].islower() else "layout",
        rf"</?({BLOCK})(?![\w-])": "layout",
    }
    found = (kind for tag, kind in kinds.items() if re.match(tag, raw, re.I))
    return Part(next(found, unknown), raw)


def with_entities(raw: str) -> Iterator[Part]:
    for i, piece in enumerate(re.split(r"(&#?\w+;)", raw)):
        yield Part("text", piece, html.unescape(piece) if i % 2 else "")


def with_code_as_atoms(parts: Iterable[Part]) -> Iterator[Part]:
    """<code>...</code> is one atom. A footnote's <sup>...</sup> is a point."""
    remaining = iter(parts)
    for part in remaining:
        tag = re.match(rf"(?i)<({CODE}|sup)\b", part.raw)
        if tag and part.kind == "open":
            raw = part.raw
            for part in remaining:
                raw += part.raw
                if part.kind == "layout" or part.raw[2:-1] == tag[1]:
                    break
            kind: Kind = "point" if tag[1] == "sup" else "atom"
            part = Part("layout" if part.kind == "layout" else kind, raw)
        yield part


def with_newlines(parts: Iterable[Part], real: list[str]) -> Iterator[Part]:
    """Give each newline back the indent or the marker that followed it."""
    each = iter(real)
    for part in parts:
        yield part._replace(raw=re.sub("\n", lambda _: next(each), part.raw))


def noted(rule: Callable[..., bool], state: Any, silent: bool) -> bool:
    """markdown-it keeps no source, so give a rule's last token its own."""
    start, count = state.pos, len(state.tokens)
    if (matched := rule(state, silent)) and len(state.tokens) > count:
        token, raw = state.tokens[-1], state.src[start : state.pos]
        if token.type == "link_close" and raw[0] == "[":
            end = state.md.helpers.parseLinkLabel(state, start) - start
            # In [words] the words are the key too, and they will change.
            raw = raw[end:] if raw[end + 3 :] else "]" + raw[: end + 1]
        token.meta["raw"] = raw
    return matched


@functools.cache
def parser() -> Any:
    from markdown_it import MarkdownIt

    found: Any = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    found.validateLink, rules = bool, found.inline.ruler
    for name, rule in zip(
        rules.get_active_rules(), rules.getRules(""), strict=True
    ):
        if name not in ("text", "newline", "emphasis", "strikethrough"):
            rules.at(name, functools.partial(noted, rule))
    return found.disable("text_join")


def inline_parts(text: str, env: Any = None) -> Iterator[Part]:
    """With no `env` it is plain text, in which _ and \\ are characters."""
    if env is None and not re.search(r"[*\[<`&\n]", text):
        return iter([Part("text", text)])
    parts, tokens = [], parser().parseInline(text, env)[0].children
    for token, following in itertools.pairwise([*tokens, tokens[0]]):
        kind, raw = token.type, token.meta.get("raw", token.markup)
        if kind == "text" or (env is None and raw[:1] in ("_", "\\")):
            parts.append(Part("text", raw or token.content))
        elif kind == "text_special":
            parts.append(Part("text", raw, token.content))
        elif token.markup == "autolink" and token.nesting < 0:
            parts[-2:] = [Part("atom", raw)]
        elif kind == "html_inline":
            parts.append(tag_part(raw, following.content, "atom"))
        else:
            usual = MARKS.get(kind) or Part(NESTING[token.nesting], "")
            parts.append(usual._replace(raw=raw or usual.raw))
    return with_code_as_atoms(parts)
