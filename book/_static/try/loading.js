// Loads the bundled model from the scripts that book/_ext/live_model.py writes.
"use strict";

function halfToFloat(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction / 16384;
  return bits >> 15 ? -size : size;
}

// A safetensors file of float16, as { name: rows }.
function readWeights(bytes) {
  const floats = Float32Array.from({ length: 65536 }, (_, i) => halfToFloat(i));
  const dataStart = 8 + new DataView(bytes.buffer).getUint32(0, true);
  const { __metadata__, ...tensors } = JSON.parse(
    new TextDecoder().decode(bytes.subarray(8, dataStart)),
  );
  const weights = {};
  for (const [name, { shape, data_offsets }] of Object.entries(tensors)) {
    const [start, end] = data_offsets.map((offset) => dataStart + offset);
    const halves = new Uint16Array(bytes.buffer, start, (end - start) / 2);
    const values = new Float32Array(halves.length);
    for (let i = 0; i < halves.length; i++) values[i] = floats[halves[i]];
    const width = shape.at(-1);
    weights[name] = Array.from({ length: values.length / width }, (_, row) =>
      values.subarray(row * width, (row + 1) * width),
    );
  }
  return weights;
}

async function loadModel(onProgress = () => {}) {
  const about = await book.data("model/about");
  const bytes = new Uint8Array(about.size);
  let loaded = 0;
  await Promise.all(
    about.starts.map(async (start) => {
      const part = atob(await book.data(`model/weights-${start}`));
      for (let i = 0; i < part.length; i++) bytes[start + i] = part.charCodeAt(i);
      onProgress((loaded += part.length) / about.size);
    }),
  );
  return {
    model: new Transformer(about.config, readWeights(bytes)),
    tokenizer: new Tokenizer(about.vocabulary),
    explorerSpec: about.explorer,
  };
}
