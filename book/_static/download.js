// Only the browser knows where the site is. So it writes the address of the
// site's wheel into a notebook as the notebook is downloaded.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const { notebook, wheel } = document.querySelector(".run-chapter").dataset;
  const download = async (event) => {
    event.preventDefault();
    const contents = structuredClone(await book.data(`notebooks/${notebook}`));
    const address = JSON.stringify(new URL(wheel, book.root).href);
    const cell = contents.cells.find(({ id }) => id === "colab-set-up");
    cell.source = cell.source.map((line) =>
      line.replace('wheel=""', () => `wheel=${address}`),
    );
    const type = "application/x-ipynb+json";
    const file = new Blob([JSON.stringify(contents, null, 1)], { type });
    const href = URL.createObjectURL(file);
    book.element("a", { href, download: `${notebook}.ipynb` }).click();
  };
  for (const link of document.querySelectorAll('a[href*="_sources/"]')) {
    link.addEventListener("click", download);
  }
});
