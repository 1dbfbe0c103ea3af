"""Checks for the exercises of "Encoder and decoder"."""

from typing import Any

from . import exercise, expect

# For each edit: whether it changes the logits, and where to look.
_EDITS = {
    "a": (
        False,
        "Cross-attention takes a weighted sum of the memory's rows. What in "
        "it could tell which row came first?",
    ),
    "b": (True, "What is added to a token's vector before the first block?"),
    "c": (False, "Which positions may the last real token attend to?"),
    "d": (
        True,
        "The target has only the causal mask. Does that hide a token in "
        "front? And at which positions do the real tokens now stand?",
    ),
}


@exercise
def check_edits(letters: Any) -> None:
    """The letters of the edits that change the logits."""
    expect(
        isinstance(letters, str | list | tuple | set)
        and all(isinstance(letter, str) for letter in letters),
        'Give the letters as a string, such as "abcd".',
    )
    chosen = set("".join(letters).lower()) - set(", ")
    expect(chosen <= set(_EDITS), "The edits are called a, b, c and d.")
    for letter, (changes, question) in _EDITS.items():
        expect(
            (letter in chosen) == changes,
            f"Think again about ({letter}). {question}",
        )
