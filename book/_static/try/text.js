// The package's rules for sentences and capitals, as far as English needs them.
"use strict";

const SENTENCE_END =
  /(?<!\S)["'“‘(]*(\S*?)([.!?])(["'”’)\]]* )(?=(["'“‘(]*)(\p{L}))/gu;
const SHORTENED =
  /^([A-Z][a-z]{0,2}|\w|.*\.\w{0,2}|[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]+|Prof|Capt|approx|incl|excl|max|min|vol|fig|est|ca|eq|etc)$/;
const MINOR = /^(an?|the|and|or|but|as|at|by|for|from|in|of|on|to|with)$/;
// An address or a placeholder is matched first, so that its words are not.
const WORD = /\S*(?:[@/_{%\d]|\w\.\w\w)\S*|(\p{L}+(?:['’]\p{L}+)*)/gu;

const lower = (text) => text.toLowerCase();
const isUpper = (text) => text === text.toUpperCase() && text !== lower(text);

// A doubtful cut is not made.
function sentencesOf(text) {
  const isCut = ([, word, stop, close, open, next]) => {
    const isShort = word.length > 0 && word.length < 5;
    if (!isUpper(next) && (text !== lower(text) || isShort)) return false;
    if (stop !== ".") return close === " " || open !== "";
    return /\d$/.test(word) || !SHORTENED.test(word);
  };
  const cuts = [...text.matchAll(SENTENCE_END)].filter(isCut);
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  return starts.map((start, i) => text.slice(start, starts[i + 1]).trim());
}

// For a whole sentence in capitals, or a headline in Title Case.
function inOrdinaryCase(sentence, tokenizer) {
  const cost = (text) => tokenizer.encode(text).length;
  const title = (word) => word[0].toUpperCase() + lower(word.slice(1));
  const words = [...sentence.matchAll(WORD)].flatMap((found) => found[1] ?? []);
  const major = words.slice(1).filter((word) => !MINOR.test(word));
  const common = major.filter((w) => w === title(w) && cost(lower(w)) < cost(w));
  const shouted = words.length > 1 && isUpper(words.join(""));
  const titled = major.length > 2 && major.every((word) => isUpper(word[0]));
  if (!(shouted || (titled && common.length > 1))) return sentence;
  let count = 0;
  const changed = sentence.replace(WORD, (found, word) => {
    if (!word) return found;
    let forms = shouted ? [lower(word), title(word), word] : [lower(word), word];
    if (/^I(['’]\w+)?$/.test(word)) forms = [title(word)];
    else if (!shouted && isUpper(word.slice(1))) forms = [word];
    const best = forms.reduce((a, b) => (cost(b) < cost(a) ? b : a));
    const starts = count++ === 0 && best === lower(word) && best !== word;
    return starts && cost(title(word)) <= cost(best) + 2 ? title(word) : best;
  });
  return cost(changed) < cost(sentence) ? changed : sentence;
}
