// What the book's other scripts share.
"use strict";

const book = {
  root: new URL("..", document.currentScript.src),
  loaded: {},

  // Children that are strings stay text.
  element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  },

  script(path) {
    return new Promise((onload, onerror) => {
      const src = new URL(`_static/${path}`, book.root);
      document.head.append(book.element("script", { src, onload, onerror }));
    });
  },

  // Data comes as scripts, since a page opened from disk may not fetch files.
  async data(name) {
    if (!(name in book.loaded)) await book.script(`data/${name}.js`);
    return book.loaded[name];
  },
};
