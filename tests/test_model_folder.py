import json

import pytest
import safetensors.torch

from allyouneed import Tokenizer, Translator

FILES = ["config.json", "model.safetensors", "tokenizer.model"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["missing", "empty", "half", "text"])
def test_a_damaged_file_is_named(cli, run_folder, name, damage):
    path = run_folder / name
    data = path.read_bytes()
    path.unlink()
    if damage != "missing":
        damaged = {"empty": b"", "half": data[: len(data) // 2], "text": b"[]"}
        path.write_bytes(damaged[damage])
    outcome = cli("translate", "--model", run_folder, "hello")
    outcome.assert_refused(name, "Restore")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 99}, ["99", "Upgrade"]),
        ({"architecture": "os.system"}, ["os.system", "Upgrade"]),
        ({"beam": "wide"}, ["config.json", "beam"]),
        ({"length_penalty": None}, ["config.json"]),
        ({"model": {"d_model": 32}}, ["doesn't fit"]),
        ({"model": {"vocab_size": 10**12}}, ["config.json"]),
        ({"model": {"encoder_layers": 2}}, ["encoder.layers.1"]),
        ({"model": {"heads": 3}}, ["(16)", "(3)"]),
        ({"model": {"colour": "red"}}, ["colour"]),
    ],
)
def test_a_wrong_configuration_is_named(cli, run_folder, change, words):
    config = json.loads((run_folder / "config.json").read_text())
    model = config["model"] | change.get("model", {})
    changed = config | change | {"model": model}
    (run_folder / "config.json").write_text(json.dumps(changed))
    cli("translate", "--model", run_folder, "hello").assert_refused(*words)


def test_another_models_tokenizer_is_refused(run_folder):
    other = Tokenizer.train(["a few other words"], 300)
    (run_folder / "tokenizer.model").write_bytes(bytes(other))
    with pytest.raises(ValueError, match=f"has {len(other)} tokens"):
        Translator.load(run_folder)


def test_weights_that_are_not_finite_are_refused(run_folder):
    path = run_folder / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes())
    weights["embedding.weight"][5, 0] = float("nan")
    path.write_bytes(safetensors.torch.save(weights))
    with pytest.raises(ValueError, match="embedding.weight is not finite"):
        Translator.load(run_folder)


def test_a_loaded_model_can_be_saved_over_its_own_folder(run_folder):
    before = {name: (run_folder / name).read_bytes() for name in FILES}
    Translator.load(run_folder).save(run_folder)
    assert before == {name: (run_folder / name).read_bytes() for name in FILES}


def test_a_lone_string_is_not_translated_letter_by_letter(run_folder):
    with pytest.raises(TypeError, match="list"):
        Translator.load(run_folder).translate("hello")
