import io

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from allyouneed import ModelConfig, Tokenizer, Transformer, search, toy
from allyouneed._book.checks import randomize
from allyouneed._data.lines import decoded
from allyouneed._data.packing import TokenArrays
from allyouneed.batching import Example, encode_pairs, group_by_length, pad
from allyouneed.search import beam_search
from allyouneed.tokenizer import BOS, EOS, PAD, UNK, normalize

ENDS = "\r\n\ufeff"  # and the byte-order mark
TOKENIZER = Tokenizer.train([s for p in toy.pairs(200) for s in p], 400)


@given(st.text())
@example("Ọ̀yọ́ ŉ ½ 🙂")
@example("▁ a▁b \x1f \x00 \ufffd <s> <unk> <0x41> ⁇")
def test_no_character_is_lost(text):
    ids = TOKENIZER.encode(text)
    assert not {PAD, UNK, BOS, EOS} & set(ids)
    assert TOKENIZER.decode(ids) == normalize(text)


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1))
@example([("a \u0301b", "▁ \x1f a\xa0b")])
def test_packing_word_by_word_gives_the_tokens_of_the_sentence(pairs):
    examples, _ = encode_pairs(pairs, TOKENIZER, 10**6)
    assert list(TokenArrays.encode(pairs, TOKENIZER)) == examples


@given(st.lists(st.integers(0, len(TOKENIZER) - 1)))
def test_any_ids_decode_to_one_line_of_whole_characters(ids):
    text = TOKENIZER.decode(ids)
    assert len(text.splitlines()) <= 1
    assert "\ufffd" not in text and "⁇" not in text


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters=ENDS))),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 9),
)
@example(["a\u2028b", "\x85", "\x0c"], "\n", 1)
def test_only_line_ends_end_a_line(lines, end, at_a_time):
    data = "".join(line + end for line in lines).encode("utf-8-sig")
    trickle = io.BytesIO(data)
    trickle.read1 = lambda _: trickle.read(at_a_time)
    assert list(decoded(trickle, "file", "utf-8")) == lines


@given(
    st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1),
    st.integers(1, 200),
)
def test_an_epoch_has_each_example_once_within_the_budget(lengths, tokens):
    examples = [Example([i] * a, [i] * b) for i, (a, b) in enumerate(lengths)]
    groups = group_by_length(examples, tokens, np.random.default_rng(0))
    assert sorted(e for group in groups for e in group) == sorted(examples)
    for group in groups:
        widest = max(len(side) for e in group for side in e)
        assert len(group) == 1 or widest * len(group) <= tokens


@given(st.integers(1, 700), st.integers(1, 9), st.booleans())
@example(4000, 5, False)
@example(640, 4, True)
def test_top_k_is_exact(width, k, with_ties):
    scores = torch.randn(3, width, generator=torch.manual_seed(width))
    scores = scores.round() if with_ties else scores
    values, indices = search._top_k(scores, k)
    assert torch.equal(values, scores.topk(min(k, width)).values)
    assert torch.equal(values, scores.gather(1, indices))
    assert all(len(set(row)) == len(row) for row in indices.tolist())


@given(
    st.lists(st.lists(st.integers(4, 8), max_size=6), min_size=2, max_size=4),
    st.integers(1, 12),
    st.sampled_from([0.0, 0.6, 2.0]),
    st.sampled_from(["sinusoidal", "learned"]),
)
def test_a_search_ignores_the_rest_of_its_batch(
    sources, beam, alpha, positions
):
    torch.manual_seed(beam)
    config = ModelConfig(
        vocab_size=9,
        encoder_layers=1,
        decoder_layers=1,
        d_model=8,
        d_ff=8,
        heads=2,
        positions=positions,
        max_positions=7,
    )
    model = randomize(Transformer(config)).eval()
    sources = [[*source, EOS] for source in sources]
    together = beam_search(model, pad(sources), beam, alpha, extra_length=2)
    for source, found in zip(sources, together, strict=True):
        [alone] = beam_search(model, pad([source]), beam, alpha, 2)
        assert found.tokens == alone.tokens
        assert found.score == pytest.approx(alone.score, abs=1e-4)
        assert 1 <= len(found.tokens) <= len(source) + 2


def test_a_new_vocabulary_has_a_token_for_each_digit():
    tokenizer = Tokenizer.train(["Room 2016 in 2016, A4 or 4A."] * 99, 400)
    pieces = tokenizer.pieces(range(260, len(tokenizer)))
    assert {p for p in pieces if any(map(str.isdigit, p))} == set("20164")


@pytest.mark.parametrize("word", ["quokka ", "クオッカ"])
def test_a_vocabulary_is_learned_from_long_lines_too(word):
    tokenizer = Tokenizer.train(["a short line", word * 20_000], 300)
    assert len(tokenizer.encode(word)) <= 4
