import pytest
import torch

from allyouneed.loss import smoothed_cross_entropy
from allyouneed.tokenizer import PAD

IDENTITY = torch.eye(5)  # as the embedding, it makes the logits the input


def test_a_value_worked_by_hand():
    # -0.92 log 0.4 - 0.04 log 0.2 - 0.04 log 0.1, and nothing for padding
    logits = torch.tensor([[0.1, 0.2, 0.4, 0.2, 0.1]] * 2).log()
    loss = smoothed_cross_entropy(
        logits, IDENTITY, torch.tensor([2, PAD]), 0.1
    )
    assert loss.item() == pytest.approx(0.9995, abs=1e-4)


def test_probabilities_that_round_to_zero_give_a_finite_loss():
    logits = torch.tensor([[0.0, 0, 200, 0, 0]])
    loss = smoothed_cross_entropy(logits, IDENTITY, torch.tensor([2]), 0.1)
    assert loss.item() == pytest.approx(16, abs=1e-3)
