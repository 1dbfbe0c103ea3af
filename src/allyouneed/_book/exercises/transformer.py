"""Checks for the exercises of "The Transformer"."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import number
from allyouneed._book.exercises._small_model import SMALL, small_model
from allyouneed.config import ModelConfig
from allyouneed.model import Transformer
from allyouneed.tokenizer import BOS, EOS

# For each edit: whether it changes the logits, and where to look.
_EDITS = {
    "a": (
        False,
        "Cross-attention takes a weighted sum of the memory's rows. What in "
        "it could tell which row came first?",
    ),
    "b": (True, "What is added to a token's vector before the first layer?"),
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


@exercise
@torch.no_grad()
def check_branches(branches: Callable[..., Any]) -> None:
    """The logits after each of several continuations of one prefix."""
    model = small_model()
    source = torch.tensor([[11, 12, 13, 14, EOS]])
    prefix = torch.tensor([[BOS, 21, 22, 23]])
    options = torch.tensor([24, 25, 26])

    def after(target: Tensor) -> Tensor:
        return model.forward(source.expand(len(target), -1), target)

    wanted = after(torch.cat([prefix.expand(3, -1), options[:, None]], 1))
    in_a_row = after(torch.cat([prefix, options[None]], 1))[0, -3:]
    no_prefix = after(options[:, None])[:, 0]

    read: list[int] = []
    model.decoder.register_forward_pre_hook(
        lambda _, inputs: read.append(inputs[0].shape[:2].numel())
    )
    found = branches(model, source, prefix, options)
    expect(
        not isinstance(found, Tensor) or found.shape[-1:] != (SMALL.d_model,),
        "Each row has d_model numbers: that is the decoder's output. What "
        "turns it into scores for the vocabulary?",
    )
    expect_shape(found, (3, SMALL.vocab_size))
    expect(
        not close(found, in_a_row),
        "Only the first row is right. The options were read one after "
        "another, as one sentence: the state remembers all that it reads.",
    )
    expect(
        not close(found, no_prefix),
        "Those are the logits with no prefix at all. Which state has read it?",
    )
    expect(
        close(found, wanted[:, -1]),
        "Those are not the logits that the model gives at the last position "
        "of the prefix followed by each option.",
    )
    expect(
        sum(read) <= 7,
        f"The logits are right, but the decoder read {sum(read)} tokens, "
        "where 4 of the prefix and 3 options make 7. Which method of the "
        "state can turn one row into several?",
    )


@exercise
def check_count(count: Callable[[ModelConfig], Any]) -> None:
    """A formula for the parameters, for any depths and either norm."""
    even = replace(SMALL, encoder_layers=2, decoder_layers=2)
    uneven = replace(even, encoder_layers=5, d_model=12, vocab_size=70)

    def by_building(config: ModelConfig) -> int:
        return sum(p.numel() for p in Transformer(config).parameters())

    def excess(config: ModelConfig) -> float:
        return number(count(config), "The count") - by_building(config)

    table, off = even.vocab_size * even.d_model, excess(even)
    expect(
        off not in (table, 2 * table),
        "The embedding is counted more than once. How many matrices serve "
        "its three uses?",
    )
    expect(
        off == 0,
        f"With two layers a side and the norm after, the count is off by "
        f"{off:+,.0f}. For that model it should equal the chapter's formula.",
    )
    expect(
        excess(uneven) == 0,
        "The count is right for stacks of equal depth, and wrong for 5 + 2 "
        "layers. What has a decoder layer that an encoder layer lacks?",
    )
    off = excess(replace(uneven, norm="before"))
    expect(
        off == 0,
        f"With the norm before, the count is off by {off:+,.0f} at a d_model "
        f"of {uneven.d_model}. How does each of the two stacks end?",
    )


@exercise
def check_vocabularies(for_base: Any, for_big: Any) -> None:
    """The vocabularies that would give 65 and 213 million parameters."""
    for name, answer, missing, d_model in [
        ("for_base", for_base, 65e6 - 63_045_632, 512),
        ("for_big", for_big, 213e6 - 214_171_648, 1024),
    ]:
        found, tokens = number(answer, name), missing / d_model
        expect(
            abs(found - tokens) > 100,
            f"{name} is the change in the vocabulary. What is its new size?",
        )
        expect(
            abs(found - 37_000 - tokens / 3) > 100,
            f"{name} charges each token for three rows. How many has it?",
        )
        expect(
            abs(found - 37_000 - tokens) <= 100,
            f"{name} is not within 100 of it. How far is our count from the "
            "paper's, and how many parameters does a token cost this model?",
        )
