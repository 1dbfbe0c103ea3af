"""BART's stacks and the names of their weights. Whisper uses both too."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from torch import nn

from ..layers import FeedForward
from ..multihead import MultiHeadAttention
from ._stack import Stack, named_activation


def bart_stack(
    config: Mapping[str, Any], side: str, norm_before: bool
) -> Stack:
    """The "encoder" or the "decoder", with biases throughout."""
    d_model, d_ff = config["d_model"], config[f"{side}_ffn_dim"]
    heads = config[f"{side}_attention_heads"]
    activation = named_activation(config, "activation_function")
    return Stack(
        config[f"{side}_layers"],
        attention=partial(MultiHeadAttention, d_model, heads, bias=True),
        feed_forward=partial(FeedForward, d_model, d_ff, True, activation),
        norm=partial(nn.LayerNorm, d_model),
        norm_before=norm_before,
        dropout=config["dropout"],
        cross_attention=side == "decoder",
    )


BART_NAMES = {
    "encoder": "model.encoder",
    "decoder": "model.decoder",
    "source_positions": "model.encoder.embed_positions",
    "target_positions": "model.decoder.embed_positions",
    "target_embedding": "model.decoder.embed_tokens",
    "self_attention.sublayer": "self_attn",
    "self_attention.norm": "self_attn_layer_norm",
    "cross_attention.sublayer": "encoder_attn",
    "cross_attention.norm": "encoder_attn_layer_norm",
    "query": "q_proj",
    "key": "k_proj",
    "value": "v_proj",
    "output": "out_proj",
    "feed_forward.sublayer.hidden": "fc1",
    "feed_forward.sublayer.output": "fc2",
    "feed_forward.norm": "final_layer_norm",
}
