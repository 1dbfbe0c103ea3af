"""Converts A SENTENCE IN CAPITALS, or A Headline in Title Case, for a model.

A single word's capitals are meant, and stay. The vocabulary decides each word:
a spelling that was common in training takes few tokens. So a model that was
trained on capitals is given them unchanged.
"""

import re

from ..tokenizer import Tokenizer
from .check import LITERAL

WORD = re.compile(r"(?<!\w)[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
THE_PRONOUN_I = re.compile(r"I(['’]\w+)?")
# What an English headline leaves in lower case.
MINOR = re.compile("an?|the|and|or|but|as|at|by|for|from|in|of|on|to|with")


def in_ordinary_case(sentence: str, tokenizer: Tokenizer) -> str:
    def cost(text: str) -> int:
        return len(tokenizer.encode(text))

    if sentence[1:].islower():
        return sentence
    found = [*WORD.finditer(LITERAL.sub(lambda m: "0" * len(m[0]), sentence))]
    words = [match[0] for match in found]
    shouted = len(words) > 1 and "".join(words).isupper()
    major = [word for word in words[1:] if not MINOR.fullmatch(word)]
    titled = len(major) > 2 and all(word[0].isupper() for word in major)
    common = (w for w in major if w.istitle() and cost(w.lower()) < cost(w))
    if not (shouted or (titled and len(list(common)) > 1)):
        return sentence
    letters = list(sentence)
    for match, word in reversed(list(zip(found, words, strict=True))):
        lower, title = word.lower(), word.capitalize()
        forms = [lower, title, word] if shouted else [lower, word]
        if THE_PRONOUN_I.fullmatch(word):
            forms = [title]
        elif not shouted and word[1:].isupper():
            forms = [word]
        best = min(forms, key=cost)  # the first, on a tie
        starts = match is found[0] and best == lower != word
        if starts and cost(title) <= cost(lower) + 2:
            best = title
        letters[match.start() : match.end()] = best
    changed = "".join(letters)
    return changed if cost(changed) < cost(sentence) else sentence
