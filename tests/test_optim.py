import pytest
import torch

from allyouneed.optim import Muon, linear_schedule, orthogonalize


@pytest.mark.parametrize("warmup", [1000, 16_000])
def test_the_linear_schedule_peaks_at_one_and_ends_just_above_zero(warmup):
    shares = [
        linear_schedule(t, warmup, (t - 1) / 1e5, 0.7)
        for t in range(1, 100_001)
    ]
    assert max(shares) == 1 and 0 < shares[-1] < 1e-4


def test_orthogonalising_ignores_scale_and_keeps_zero():
    x = torch.randn(16, 32, generator=torch.manual_seed(0)).double()
    one, scaled, zero = orthogonalize(torch.stack([x, 1000 * x, 0 * x]))
    torch.testing.assert_close(one, scaled)
    assert not zero.any()
    u, _, vt = torch.linalg.svd(x, full_matrices=False)
    assert torch.linalg.matrix_norm(one - u @ vt, 2) < 0.35


def movement(kind, momentum=0.95):
    torch.manual_seed(0)
    starts = [torch.randn(shape) for shape in [(16, 8), (16, 8), (8, 16)]]
    weights = [start.clone() for start in starts]
    optimizer = kind(weights, lr=0.1, momentum=momentum, weight_decay=0.1)
    for _ in range(5):
        for weight in weights:
            weight.grad = torch.randn_like(weight)
        optimizer.step()
    moves = zip(weights, starts, strict=True)
    return torch.cat([(end - start).flatten() for end, start in moves])


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="an older torch")
def test_muon_agrees_with_pytorchs_to_the_precision_of_bfloat16():
    theirs = movement(torch.optim.Muon)
    assert (movement(Muon) - theirs).norm() < 0.03 * theirs.norm()
    assert (movement(Muon, 0.5) - theirs).norm() > 0.1 * theirs.norm()
