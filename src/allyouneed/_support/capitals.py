"""Converts TEXT IN CAPITALS, or In Title Case, to the case a model expects.

The vocabulary decides: a spelling that was common in training takes few
tokens. So a model that was trained on capitals is given them unchanged.
"""

import re

from ..tokenizer import Tokenizer
from .literals import LITERAL

WORD = re.compile(r"(?<!\w)[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
THE_PRONOUN_I = re.compile(r"I(['’]\w+)?")


def in_ordinary_case(sentence: str, tokenizer: Tokenizer) -> str:
    def cost(text: str) -> int:
        return len(tokenizer.encode(text))

    if sentence[1:].islower():
        return sentence
    visible = LITERAL.sub(lambda match: "0" * len(match[0]), sentence)
    found = list(WORD.finditer(visible))
    words = [match[0] for match in found]
    shouted = len("".join(words)) > 3 and "".join(words).isupper()
    # In a title, common words are capitalised, and only the commonest aren't.
    common = [w for w in words[1:] if w.istitle() and cost(w.lower()) == 1]
    small = [tokenizer.encode(word) for word in words if word.islower()]
    commonest = 260 + len(tokenizer) // 16  # ids are in order of frequency
    titled = len(common) >= max(min(2, len(words) - 1), len(small), 1) and all(
        len(ids) == 1 and ids[0] < commonest for ids in small
    )
    pieces, end = [], 0
    for index, (match, word) in enumerate(zip(found, words, strict=True)):
        forms, lower, title = [word], word.lower(), word.capitalize()
        beside = (
            words[max(0, index - 1) : index] + words[index + 1 : index + 2]
        )
        stressed = len(word) > 3 or any(
            len(w) > 1 and w.isupper() for w in beside
        )
        known = word.isupper() and cost(lower) <= 1 + (len(word) > 6)
        if THE_PRONOUN_I.fullmatch(word):
            forms = [title]
        elif shouted or (stressed and known):
            forms = [lower, title, word]
        elif titled and word[0].isupper() and not word[1:].isupper():
            forms = [lower, word]
        best = min(forms, key=cost)  # the first, on a tie
        if (
            index == 0
            and best == lower != word
            and cost(title) <= cost(lower) + 2
        ):
            best = title
        pieces += [sentence[end : match.start()], best]
        end = match.end()
    changed = "".join(pieces) + sentence[end:]
    return changed if cost(changed) < cost(sentence) else sentence
