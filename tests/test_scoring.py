"""BLEU suits the script, and is sacreBLEU's under the signature it prints."""

import random
import unicodedata

import pytest
from sacrebleu.metrics import BLEU

from allyouneed import toy
from allyouneed.evaluation import margins, score

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
GERMAN = [target for _, target in toy.pairs(30)]


@pytest.mark.parametrize(
    ("first", "tokenize"),
    [
        ("一", "zh"),
        ("ก", "char"),
        ("ក", "char"),
        ("က", "char"),
        ("あ", "char"),
    ],
)
def test_a_script_without_spaces_gets_its_own_tokenizer(first, tokenize):
    rng, letters = random.Random(0), [chr(ord(first) + i) for i in range(30)]
    references = ["".join(rng.choices(letters, k=45)) for _ in range(20)]
    ours = [
        "".join(c for i, c in enumerate(r) if i % 15 < 14) for r in references
    ]
    found = score(ours, references)
    theirs = BLEU(tokenize=tokenize)
    assert found.bleu == theirs.corpus_score(ours, [references]).score
    assert found.signature == str(theirs.get_signature())
    assert 80 < found.bleu < 90
    assert margins(ours, references) == margins(ours, references, tokenize)


def test_a_quoted_character_does_not_change_the_tokenizer():
    references = [f"{line} (水)" for line in GERMAN]
    assert "tok:13a" in score(GERMAN, references).signature


def test_the_signature_shows_normalising():
    decomposed = [unicodedata.normalize("NFD", line) for line in GERMAN]
    found, clean = score(GERMAN, decomposed), score(GERMAN, GERMAN)
    assert found.bleu == clean.bleu
    assert found.signature == f"{clean.signature}|unicode:nfc"


def test_tokenised_text_is_named():
    tokenised = [line.lower().replace(".", " .") for line in GERMAN]
    with pytest.warns(UserWarning, match="references look tokenised"):
        score(GERMAN, tokenised)
    with pytest.warns(UserWarning, match="--tokenize none"):
        score(tokenised, tokenised)
    assert round(score(tokenised, tokenised, "none").bleu) == 100
