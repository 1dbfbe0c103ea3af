"""PyTorch's own Transformer, run on the weights of one of ours."""

from typing import Any

import torch
from torch import Tensor, nn

from allyouneed.config import ModelConfig


def _skeleton(config: ModelConfig) -> nn.Transformer:
    """`nn.Transformer` in this shape; with the norm after, no final norms."""
    before = config.norm == "before"
    sizes: dict[str, Any] = {
        "d_model": config.d_model,
        "nhead": config.heads,
        "dim_feedforward": config.d_ff,
        "dropout": 0.0,
        "batch_first": True,
        "norm_first": before,
    }
    encoder = nn.TransformerEncoder(
        nn.TransformerEncoderLayer(**sizes),
        config.encoder_layers,
        nn.LayerNorm(config.d_model) if before else None,
        enable_nested_tensor=False,
    )
    decoder = nn.TransformerDecoder(
        nn.TransformerDecoderLayer(**sizes),
        config.decoder_layers,
        nn.LayerNorm(config.d_model) if before else None,
    )
    return nn.Transformer(
        custom_encoder=encoder, custom_decoder=decoder, **sizes
    )


def _attention(name: str, ours: Any) -> dict[str, Tensor]:
    """PyTorch stacks three projections, and has biases where we have none."""
    joined = torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    return {
        f"{name}.in_proj_weight": joined,
        f"{name}.in_proj_bias": joined.new_zeros(joined.size(0)),
        f"{name}.out_proj.weight": ours.output.weight,
        f"{name}.out_proj.bias": joined.new_zeros(joined.size(1)),
    }


def _layer(name: str, ours: Any) -> dict[str, Tensor]:
    weights = _attention(f"{name}.self_attn", ours.self_attention.sublayer)
    blocks = [ours.self_attention, ours.feed_forward]
    if hasattr(ours, "cross_attention"):
        blocks.insert(1, ours.cross_attention)
        weights |= _attention(f"{name}.multihead_attn", blocks[1].sublayer)
    parts = {f"norm{i}": block.norm for i, block in enumerate(blocks, 1)}
    parts["linear1"] = ours.feed_forward.sublayer.hidden
    parts["linear2"] = ours.feed_forward.sublayer.output
    for part, module in parts.items():
        weights.update(module.named_parameters(f"{name}.{part}"))
    return weights


def run_torch_transformer(
    model: Any, source: Tensor, target: Tensor, **masks: Tensor
) -> Tensor:
    """`nn.Transformer` on embedded tokens, with the weights of `model`.

    The weights are lent, not copied, so gradients flow back to `model`.
    """
    weights: dict[str, Tensor] = {}
    for name in ("encoder", "decoder"):
        stack = getattr(model, name)
        weights.update(stack.norm.named_parameters(f"{name}.norm"))
        for number, layer in enumerate(stack.layers):
            weights |= _layer(f"{name}.layers.{number}", layer)
    output: Tensor = torch.func.functional_call(
        _skeleton(model.config), weights, (source, target), masks, strict=True
    )
    return output
