"""Each form against its definition, bad input, and number formats."""

import itertools
from functools import partial

import pytest
import torch
from torch.testing import assert_close

from allyouneed.attention import attention_weights
from allyouneed.batching import causal_mask
from allyouneed.long_attention import (
    linear_attention,
    tiled_attention,
    windowed_attention,
)

windowed = partial(windowed_attention, reach=3)
each_form = pytest.mark.parametrize(
    "attend", [tiled_attention, windowed, linear_attention]
)


def inputs(*shape):
    torch.manual_seed(0)
    return torch.randn(3, *shape)


def full(q, k, v, mask):
    return attention_weights(q, k, mask) @ v


def window(q, k, v, mask, reach):
    positions = torch.arange(k.size(-2))
    distance = positions[-q.size(-2) :, None] - positions
    return full(q, k, v, mask & (distance.abs() <= reach))


def features(x):
    return torch.where(x > 0, x + 1, x.exp())


def linear(q, k, v, mask):
    weights = (features(q) @ features(k).mT) * mask
    sums = weights.sum(-1, keepdim=True)
    return weights @ v / sums.masked_fill(sums == 0, 1)


def outcome(attend, qkv, *mask):
    qkv = [x.clone().requires_grad_() for x in qkv]
    output = attend(*qkv, *mask)
    upstream = torch.arange(output.numel()).sin().view_as(output)
    return output, *torch.autograd.grad(output, qkv, upstream)


def assert_agree(fast, definition, spread=1):
    """Padding at the start leaves some causal queries with no key at all."""
    torch.manual_seed(0)
    real = torch.ones(2, 1, 1, 23, dtype=torch.bool)
    real[0, ..., :7] = real[1, ..., -5:] = False
    cases = [False, True], [23, 6], [5, 64], [None, real]
    for causal, queries, tile, mask in itertools.product(*cases):
        shapes = (2, 3, queries, 8), (2, 3, 23, 8), (2, 3, 23, 4)
        qkv = [spread * torch.randn(s, dtype=torch.float64) for s in shapes]
        allowed = causal_mask(queries, 23) | (not causal)
        allowed = allowed if mask is None else allowed & mask
        found = outcome(partial(fast, causal=causal, tile=tile), qkv, mask)
        assert_close(found, outcome(definition, qkv, allowed))


@pytest.mark.parametrize("spread", [1, 30])  # 30: scores in the thousands
def test_tiled_attention_is_exact(spread):
    assert_agree(tiled_attention, full, spread)


@pytest.mark.parametrize("reach", [0, 3, 40])
def test_a_window_is_a_banded_mask(reach):
    fast = partial(windowed_attention, reach=reach)
    assert_agree(fast, partial(window, reach=reach))


def test_a_reach_that_is_out_by_one_would_be_noticed():
    with pytest.raises(AssertionError):
        assert_agree(windowed, partial(window, reach=4))


def test_linear_attention_is_its_definition():
    assert_agree(linear_attention, linear)


def test_causal_linear_attention_is_a_recurrence():
    def recurrent(q, k, v):
        state, z, outputs = 0, 0, []
        for q_t, k_t, v_t in zip(features(q), features(k), v, strict=True):
            state, z = state + k_t.outer(v_t), z + k_t
            outputs.append(q_t @ state / (q_t @ z))
        return torch.stack(outputs)

    qkv, fast = inputs(23, 8).double(), partial(linear_attention, causal=True)
    assert_close(outcome(fast, qkv), outcome(recurrent, qkv))


@each_form
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mask": causal_mask(5, 5)}, "causal=True"),
        ({"mask": torch.zeros(1, 5)}, "torch.bool"),
        ({"tile": 0}, "at least one"),
    ],
)
def test_bad_options_are_refused(attend, options, words):
    with pytest.raises(ValueError, match=words):
        attend(*inputs(5, 4), **options)


@each_form
def test_causal_queries_cannot_outnumber_the_keys(attend):
    q, k, v = inputs(5, 4)
    with pytest.raises(ValueError, match="5 queries"):
        attend(q, k[:3], v[:3], causal=True)


def test_a_negative_reach_is_refused():
    with pytest.raises(ValueError, match="-1"):
        windowed_attention(*inputs(5, 4), reach=-1)


@each_form
def test_a_token_at_a_time_gives_the_rows_of_the_whole(attend):
    q, k, v = inputs(9, 4)
    rows = [
        attend(q[t - 1 : t], k[:t], v[:t], causal=True) for t in range(1, 10)
    ]
    assert_close(torch.cat(rows), attend(q, k, v, causal=True, tile=1))


@each_form
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sixteen_bits_serve_for_many_keys_and_for_none(attend, dtype):
    q, k, v = inputs(2, 1, 2000, 64).to(dtype)
    mask = torch.tensor([True, False]).view(2, 1, 1, 1).expand(2, 1, 1, 2000)
    q, v = q[..., :3, :], v + 1
    expected = attend(q.float(), k.float(), v.float(), mask).to(dtype)
    found = attend(q, k, v, mask)
    assert_close(found, expected, atol=0.03, rtol=0)
    assert found[0].any() and not found[1].any()


def test_autocast_does_not_narrow_the_linear_sums():
    q, k, v = inputs(2000, 64)
    with torch.autocast("cpu", torch.float16):
        found = linear_attention(q, k, v)
    assert_close(found, linear_attention(q, k, v))
