// The package's tokenizer: SentencePiece's byte-pair encoding, with bytes for
// the characters that the vocabulary lacks.
"use strict";

const [PAD, UNK, BOS, EOS, FIRST_BYTE] = [0, 1, 2, 3, 4];
const FIRST_PIECE = FIRST_BYTE + 256;

class Tokenizer {
  constructor({ pieces, scores }) {
    this.pieces = pieces;
    this.scores = scores;
    this.ids = new Map(
      pieces.map((piece, id) => [piece, id]).slice(FIRST_PIECE),
    );
  }

  // White space is what Python takes it to be.
  static normalize(text) {
    const words = text.normalize("NFC").split(/[\p{White_Space}\x1c-\x1f]+/u);
    return words.filter(Boolean).join(" ");
  }

  encode(text) {
    // A space is written as ▁, so a real ▁ needs a stand-in.
    const escaped = Tokenizer.normalize(text).replaceAll("▁", "\x1f");
    const parts = escaped ? [...` ${escaped}`.replaceAll(" ", "▁")] : [];
    const score = (i) =>
      this.scores[this.ids.get(parts[i] + parts[i + 1])] ?? -Infinity;
    while (parts.length > 1) {
      let best = 0;
      for (let i = 1; i < parts.length - 1; i++) {
        if (score(i) > score(best)) best = i;
      }
      if (score(best) === -Infinity) break;
      parts.splice(best, 2, parts[best] + parts[best + 1]);
    }
    const bytes = (part) =>
      Array.from(new TextEncoder().encode(part), (byte) => FIRST_BYTE + byte);
    return parts.flatMap((part) => this.ids.get(part) ?? bytes(part));
  }

  decode(ids) {
    const bytes = ids.flatMap((id) => {
      if (id < FIRST_BYTE) return [];
      if (id < FIRST_PIECE) return [id - FIRST_BYTE];
      return [...new TextEncoder().encode(this.pieces[id].replaceAll("▁", " "))];
    });
    const text = new TextDecoder().decode(Uint8Array.from(bytes));
    return Tokenizer.normalize(text.replaceAll("\x1f", "▁"));
  }
}
