"""Round trips of arbitrary text and ids are in test_properties.py."""

from collections import Counter
from itertools import pairwise

import pytest

from allyouneed import Tokenizer, toy
from allyouneed.tokenizer import BOS, EOS, PAD, UNK, normalize

LINES = [s.replace(",", "").strip(".") for p in toy.pairs(1000) for s in p]


@pytest.fixture(scope="module")
def tokenizer():
    """With 300 merges, after the special tokens and the bytes."""
    return Tokenizer.train(LINES, 4 + 256 + 300 + len(set(" ".join(LINES))))


def merge(pieces, pair):
    merged = []
    for piece in pieces:
        if merged and (merged[-1], piece) == pair:
            merged[-1] += piece
        else:
            merged.append(piece)
    return tuple(merged)


def test_it_is_byte_pair_encoding(tokenizer):
    unseen = "Die Königinnen trinken Schafmilch"
    cut = [tuple("▁" + word) for word in unseen.split()]
    words = Counter(tuple("▁" + word) for word in " ".join(LINES).split())
    for piece in tokenizer.pieces(range(260, 560)):
        counts = Counter()
        for word, frequency in words.items():
            for pair in pairwise(word):
                counts[pair] += frequency
        # The commonest first, then the shortest, then by the alphabet.
        *_, best = min(
            (-n, len(a + b), a + b, (a, b)) for (a, b), n in counts.items()
        )
        assert "".join(best) == piece
        words = {merge(word, best): n for word, n in words.items()}
        cut = [merge(word, best) for word in cut]
    assert tokenizer.pieces(tokenizer.encode(unseen)) == list(sum(cut, ()))


def test_only_accents_and_white_space_are_normalised(tokenizer):
    assert normalize(" 1½\tcups\n") == "1½ cups"
    assert tokenizer.encode("K\u00f6nig") == tokenizer.encode("Ko\u0308nig")


def test_ids_that_no_text_encodes_to(tokenizer):
    water, milk, smile = map(tokenizer.encode, ["Wasser", "Milch", "🙂"])
    lone_mark, line_end = smile[0], 4 + ord("\n")
    assert tokenizer.pieces([lone_mark, line_end]) == ["▁", "<0x0A>"]
    assert tokenizer.decode([*water, *smile[:3]]) == "Wasser"
    assert tokenizer.decode([*water, line_end, *milk]) == "Wasser Milch"
    assert tokenizer.decode([lone_mark]) == ""
    assert tokenizer.decode([BOS, *water, UNK, EOS, PAD]) == "Wasser"
