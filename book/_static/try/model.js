// allyouneed.plain, for inference. A matrix is an array of rows. The decoder
// reads one token at a time and keeps a KV cache, so it needs no causal mask.
"use strict";

function dot(a, b, start = 0, end = a.length) {
  let sum = 0;
  for (let i = start; i < end; i++) sum += a[i] * b[i];
  return sum;
}

function linear(x, weight) {
  const output = new Float32Array(weight.length);
  for (let i = 0; i < weight.length; i++) output[i] = dot(x, weight[i]);
  return output;
}

const add = (a, b) => a.map((value, i) => value + b[i]);
const sum = (x) => x.reduce((total, value) => total + value, 0);

function softmax(scores) {
  const highest = scores.reduce((a, b) => Math.max(a, b));
  const terms = scores.map((score) => Math.exp(score - highest));
  const total = sum(terms);
  return terms.map((term) => term / total);
}

class Transformer {
  // `weights` maps each parameter's name in PyTorch to its rows.
  constructor(config, weights) {
    this.config = config;
    this.weights = weights;
  }

  linear(name, x) {
    return linear(x, this.weights[`${name}.weight`]);
  }

  norm(name, x) {
    const [gain] = this.weights[`${name}.norm.weight`];
    const [bias] = this.weights[`${name}.norm.bias`];
    const mean = sum(x) / x.length;
    const centred = x.map((value) => value - mean);
    const deviation = Math.sqrt(dot(centred, centred) / x.length + 1e-5);
    return centred.map((value, i) => (value / deviation) * gain[i] + bias[i]);
  }

  // A token's embedding, plus the positional encoding.
  embed(token, position) {
    const { d_model } = this.config;
    return this.weights["embedding.weight"][token].map((value, i) => {
      const angle = position / 10000 ** ((i - (i % 2)) / d_model);
      return value * Math.sqrt(d_model) + (i % 2 ? Math.cos : Math.sin)(angle);
    });
  }

  // `run` holds one translation's caches, its attention weights so far, and
  // the heads that are switched off.
  remember(name, x, run) {
    const cache = (run.caches[name] ??= { keys: [], values: [] });
    cache.keys.push(this.linear(`${name}.sublayer.key`, x));
    cache.values.push(this.linear(`${name}.sublayer.value`, x));
  }

  attend(name, x, run) {
    const { keys, values } = run.caches[name];
    const query = this.linear(`${name}.sublayer.query`, this.norm(name, x));
    const d_k = x.length / this.config.heads;
    const joined = new Float32Array(x.length);
    const heads = Array.from({ length: this.config.heads }, (_, head) => {
      const [start, end] = [head * d_k, (head + 1) * d_k];
      const scores = keys.map((k) => dot(query, k, start, end) / Math.sqrt(d_k));
      const isOff = run.off.has(`${name}.${head}`);
      const weights = softmax(scores).map((weight) => (isOff ? 0 : weight));
      weights.forEach((weight, key) => {
        for (let i = start; i < end; i++) joined[i] += weight * values[key][i];
      });
      return weights;
    });
    (run.attention[name] ??= []).push(heads); // [query][head][key]
    return add(x, this.linear(`${name}.sublayer.output`, joined));
  }

  feedForward(name, x) {
    const hidden = this.linear(`${name}.sublayer.hidden`, this.norm(name, x));
    const active = hidden.map((value) => Math.max(0, value));
    return add(x, this.linear(`${name}.sublayer.output`, active));
  }

  encoderBlock(layer, xs, run) {
    const block = `encoder.layers.${layer}`;
    const self = `${block}.self_attention`;
    for (const x of xs) this.remember(self, this.norm(self, x), run);
    return xs.map((x) =>
      this.feedForward(`${block}.feed_forward`, this.attend(self, x, run)),
    );
  }

  decoderBlock(layer, x, memory, run) {
    const block = `decoder.layers.${layer}`;
    const [self, cross] = [`${block}.self_attention`, `${block}.cross_attention`];
    if (!run.caches[cross]) memory.forEach((m) => this.remember(cross, m, run));
    this.remember(self, this.norm(self, x), run);
    x = this.attend(cross, this.attend(self, x, run), run);
    return this.feedForward(`${block}.feed_forward`, x);
  }

  // Greedy decoding, after the `forced` tokens. It awaits `pause` between
  // blocks and between steps, so that a page can answer its reader.
  async greedy(source, { forced = [], off = new Set(), pause = () => {} } = {}) {
    const run = { caches: {}, attention: {}, off };
    let xs = source.map((token, position) => this.embed(token, position));
    for (let layer = 0; layer < this.config.encoder_layers; layer++) {
      xs = this.encoderBlock(layer, xs, run);
      await pause();
    }
    const memory = xs.map((x) => this.norm("encoder", x));
    const [target, probabilities] = [[], []];
    while (target.at(-1) !== EOS && target.length < source.length + 50) {
      let x = this.embed(target.at(-1) ?? BOS, target.length);
      for (let layer = 0; layer < this.config.decoder_layers; layer++) {
        x = this.decoderBlock(layer, x, memory, run);
      }
      const p = softmax(this.linear("embedding", this.norm("decoder", x)));
      p.fill(0, PAD, target.length ? EOS : EOS + 1); // never chosen
      probabilities.push(p);
      target.push(forced[target.length] ?? likeliest(p, 1)[0]);
      await pause();
    }
    return { target, probabilities, attention: run.attention };
  }
}

function likeliest(p, count) {
  const best = [];
  p.forEach((value, id) => {
    if (best.length < count || value > p[best.at(-1)]) {
      best.push(id);
      best.sort((a, b) => p[b] - p[a]).splice(count);
    }
  });
  return best;
}
