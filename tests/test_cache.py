"""The KV cache, against tensors that are indexed and joined at once."""

import copy
import random

import pytest
import torch

from allyouneed.multihead import KeyValueCache


@pytest.mark.parametrize("seed", range(20))
def test_any_order_of_calls_gives_what_indexing_gives(seed):
    rng, cache = random.Random(seed), KeyValueCache()
    torch.manual_seed(seed)
    wanted = torch.empty(3, 2, 0, 4)
    cache.select(torch.arange(3))
    assert cache.stored is None
    for call in ["extend", *rng.choices(["extend", "select", "read"], k=12)]:
        if call == "extend":
            new = torch.randn(len(wanted), rng.randint(1, 3), 2, 4)
            new = new.transpose(1, 2)  # as split_heads leaves it
            wanted = torch.cat([wanted, new], dim=2)
            found = cache.extend(new, -new)
        elif call == "select":
            rows = torch.randint(len(wanted), (rng.randint(1, 6),))
            wanted = wanted[rows]
            cache.select(rows)
            rows.zero_()  # the caller may reuse it
            continue
        else:
            found = cache.stored
        assert torch.equal(found[0], wanted) and torch.equal(found[1], -wanted)


def test_gradients_reach_the_selected_rows():
    old = torch.ones(3, 1, 1, 1, requires_grad=True)
    new = torch.ones(4, 1, 1, 1, requires_grad=True)
    cache = KeyValueCache()
    cache.extend(old, old)
    cache.select(torch.tensor([2, 0, 2, 2]))
    key, _ = cache.extend(new, new)
    key.sum().backward()
    assert old.grad.flatten().tolist() == [1, 0, 3]
    assert new.grad.flatten().tolist() == [1] * 4


def test_copies_of_a_cache_grow_apart():
    ones, cache = torch.ones(1, 1, 1, 1), KeyValueCache()
    cache.extend(ones, ones)
    cache.select(torch.tensor([0]))
    branches = [copy.copy(cache).extend(n * ones, ones)[0] for n in (2, 3)]
    assert [key.flatten().tolist() for key in branches] == [[1, 2], [1, 3]]
