// Draws each chart from the specification that follows it in the page.
for (const place of document.querySelectorAll(".chart-view")) {
  const spec = JSON.parse(place.nextElementSibling.textContent);
  drawChart(place, spec).then(
    () => (place.dataset.state = "drawn"),
    (error) => {
      place.textContent = place.parentElement.ariaLabel;
      place.dataset.state = "failed";
      console.error(error);
    },
  );
}
