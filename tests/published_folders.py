"""Tiny Marian and T5 checkpoints, in the layouts that are published.

The weights are random, and the SentencePiece files are trained on the toy
grammar. What varies follows transformers' converter for OPUS-MT.
"""

import functools
import io
import json
from typing import NamedTuple

import sentencepiece
import torch

from allyouneed import toy
from allyouneed._book.hub import quiet_transformers, random_reference

PAIRS = toy.pairs(300)
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))


class Layout(NamedTuple):
    options: dict = {}
    separate: bool = False  # a vocabulary for each side
    tags: tuple = ()
    languages: tuple = ("en", "de")
    half: bool = False
    pickled: bool = False  # in the format of 2020, with tied weights repeated
    end_first: bool = True  # </s> and <unk> are 0 and 1


MARIAN = {
    "opus-mt": Layout(),
    "only a pickle": Layout(pickled=True),
    "tc-big": Layout(
        {"activation_function": "relu"}, half=True, end_first=False
    ),
    "separate": Layout({"share_encoder_decoder_embeddings": False}, True),
    "untied": Layout(
        {
            "share_encoder_decoder_embeddings": False,
            "tie_word_embeddings": False,
        }
    ),
    "several targets": Layout(
        tags=("deu", "fra", "cmn_Hans", "cmn_Hant"), languages=("eng", "mul")
    ),
}
T5 = {
    "t5": {},
    "flan": {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False},
}


@functools.cache
def piece_model(side, size):
    texts = {"source": SOURCES, "target": TARGETS}.get(side)
    task = "translate English to German: French Romanian 0123456789 Erdogan"
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts or SOURCES + TARGETS + [task] * 9),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1},
        minloglevel=2,
    )
    return model.getvalue()


def pieces_of(model):
    found = sentencepiece.SentencePieceProcessor(model_proto=model)
    return [
        (found.id_to_piece(i), found.get_score(i)) for i in range(len(found))
    ]


def vocabulary(layout, *models):
    """In another order than SentencePiece's, with the padding last."""
    found = {piece for model in models for piece, _ in pieces_of(model)[3:]}
    pieces = [*sorted(found), *(f">>{tag}<<" for tag in layout.tags)]
    at = 0 if layout.end_first else 17
    pieces[at:at] = "</s>", "<unk>"
    return {piece: i for i, piece in enumerate([*pieces, "<pad>"])}


@torch.no_grad()
def lively(model, last_norm):
    """A random model with a tied embedding repeats one token, whatever it has
    read. So the embedding shrinks, and the logits keep their size."""
    for name, weight in model.named_parameters():
        if name.endswith(("shared.weight", "tokens.weight", "bias")):
            weight.mul_(0.1)
        elif name.endswith(("positions.weight", "q_proj.weight")):
            weight.mul_(6)
    last_norm.weight.normal_(std=10)
    return model


def save_marian(folder, layout):
    folder.mkdir(exist_ok=True)
    models = piece_model("source", 70), piece_model("target", 110)
    source = target = vocabulary(layout, *models)
    if layout.separate:
        source, target = (vocabulary(layout, model) for model in models)
        (folder / "target_vocab.json").write_text(json.dumps(target))
    (folder / "vocab.json").write_text(json.dumps(source))
    for side, model in zip(("source", "target"), models, strict=True):
        (folder / f"{side}.spm").write_bytes(model)
    settings = dict(
        zip(("source_lang", "target_lang"), layout.languages, strict=True)
    )
    settings["separate_vocabs"] = layout.separate
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))

    pad, end = target["<pad>"], target["</s>"]
    options = {
        "vocab_size": len(source),
        "decoder_vocab_size": len(target),
        "d_model": 16,
        "encoder_layers": 2,
        "decoder_layers": 1,
        "encoder_attention_heads": 2,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 24,
        "decoder_ffn_dim": 20,
        "max_position_embeddings": 96,
        "activation_function": "swish",
        "scale_embedding": True,
        "pad_token_id": min(pad, len(source) - 1),
        "decoder_start_token_id": pad,
        "eos_token_id": end,
        "forced_eos_token_id": end,
    }
    model = random_reference("MarianMTModel", **options | layout.options)
    lively(model, model.model.decoder.layers[-1].final_layer_norm)
    if not model.config.tie_word_embeddings:  # so that it heeds its input
        model.model.decoder.embed_tokens.weight.data.normal_(std=10)
    model.final_logits_bias.normal_(std=0.1)
    model.generation_config.update(bad_words_ids=[[pad]], num_beams=3)
    (model.half() if layout.half else model).save_pretrained(folder)
    if layout.pickled:
        (folder / "model.safetensors").unlink()
        path = folder / "pytorch_model.bin"
        torch.save(
            model.state_dict(), path, _use_new_zipfile_serialization=False
        )
    return folder


def save_t5(folder, options):
    pieces = pieces_of(piece_model("both", 150))
    sentinels = [(f"<extra_id_{n}>", 0.0) for n in (1, 0)]
    tokenizer = quiet_transformers().T5Tokenizer(
        pieces + sentinels, extra_ids=2
    )
    tokenizer.save_pretrained(folder)
    sizes = {"d_model": 16, "d_kv": 6, "d_ff": 24, "num_heads": 2}
    model = random_reference(
        "T5ForConditionalGeneration",
        vocab_size=len(tokenizer) + 3,
        num_layers=2,
        decoder_start_token_id=0,
        **sizes | options,
    )
    if options.get("tie_word_embeddings") is False:
        model.lm_head.weight = torch.nn.Parameter(
            torch.randn_like(model.shared.weight)
        )
    lively(model, model.decoder.final_layer_norm).save_pretrained(folder)
    return folder


def in_transformers(folder):
    """The model in float32, and its tokenizer."""
    library = quiet_transformers()
    model = library.AutoModelForSeq2SeqLM.from_pretrained(
        folder, dtype=torch.float32
    )
    return model.eval(), library.AutoTokenizer.from_pretrained(folder)
