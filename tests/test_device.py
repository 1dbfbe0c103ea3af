"""The choices that depend on the hardware, on machines that we pretend."""

import platform
import subprocess
import sys

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from allyouneed.device import (
    choose_device,
    mixed_precision,
    training_precision,
)


@pytest.fixture
def machine(monkeypatch):
    def pretend(gpus=0, driver=True, generation=8, mps=False, bfloat16=False):
        for name, answer in {
            "cuda.is_available": lambda: driver and gpus > 0,
            "cuda.device_count": lambda: gpus,
            "cuda.get_device_capability": lambda _: (generation, 0),
            "backends.mps.is_available": lambda: mps,
            "cpu._is_avx512_bf16_supported": lambda: bfloat16,
        }.items():
            monkeypatch.setattr(f"torch.{name}", answer)

    return pretend


@pytest.mark.parametrize(
    ("hardware", "kind", "precision"),
    [
        ({}, "cpu", torch.float32),
        ({"bfloat16": True}, "cpu", torch.bfloat16),
        ({"gpus": 1, "driver": False}, "cpu", torch.float32),
        ({"mps": True}, "mps", torch.float32),
        ({"gpus": 2}, "cuda", torch.bfloat16),
        ({"gpus": 1, "generation": 7}, "cuda", torch.float16),
    ],
)
def test_the_fastest_device_and_its_format(machine, hardware, kind, precision):
    machine(**hardware)
    assert choose_device().type == kind
    assert training_precision(choose_device()) == precision


def test_a_named_device_is_used_or_refused(machine):
    machine(gpus=2)
    assert choose_device("cpu").type == "cpu"
    with pytest.raises(ValueError, match="cuda:2"):
        choose_device("cuda:2")


def test_attention_stays_in_float32_on_a_cpu():
    x = torch.randn(1, 1, 4, 8)
    with mixed_precision(torch.device("cpu"), torch.bfloat16):
        product = x @ x.mT
        attended = scaled_dot_product_attention(product, product, product)
    assert (product.dtype, attended.dtype) == (torch.bfloat16, torch.float32)


FAULTS = """
import resource
from allyouneed.device import keep_freed_memory

def faults():
    for _ in range(3):
        start = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        temporaries = [bytearray(16 << 20) for _ in range(6)]
        del temporaries
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - start

before = faults()
keep_freed_memory()
assert faults() <= before / 10
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_freed_memory_is_reused_without_page_faults():
    subprocess.run([sys.executable, "-c", FAULTS], check=True)
