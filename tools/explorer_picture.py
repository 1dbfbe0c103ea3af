"""Photograph the explorer for the README: book/_static/explorer.png."""

import io
import shutil
import tempfile
from pathlib import Path

import torch
from PIL import Image
from playwright.sync_api import sync_playwright

from allyouneed.explain import explain

PICTURE = Path(__file__).resolve().parents[1] / "book/_static/explorer.png"
SENTENCE = "The dog is happy because the girl has a ball."
WORD = "▁has"  # German moves it to the end, so its line crosses the others


def clearest_head(view):
    """The head of the last layer that gives most keys a query each."""
    shape = len(view["queries"]), len(view["keys"])
    weights = torch.tensor(view["weights"]).unflatten(2, shape)[-1, 1:]
    head = weights.amax(1).sum(1).argmax().item()
    row = weights[head, :, view["keys"].index(WORD)].argmax().item()
    return head + 1, row


def main():
    explorer = explain(SENTENCE)
    head, row = clearest_head(explorer.sentences[0]["cross"])
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder) / "page.html"
        explorer.save(path)
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium")
        )
        page = browser.new_page(
            viewport={"width": 792, "height": 900}, device_scale_factor=2
        )
        page.goto(path.as_uri())
        page.select_option("select[name=head]", str(head))
        page.locator("[aria-roledescription=query]").nth(row).hover()
        shot = page.locator("body").screenshot()
    picture = Image.open(io.BytesIO(shot)).convert("RGB")
    picture.quantize(256, dither=Image.Dither.NONE).save(
        PICTURE, optimize=True
    )
    print(f"Wrote {PICTURE.name}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
