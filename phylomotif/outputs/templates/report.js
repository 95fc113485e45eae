for (const listing of document.querySelectorAll(".listing")) {
  const box = listing.querySelector("input");
  const rows = [...listing.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => [...row.cells].map((c) => c.textContent).join(" ").toLowerCase());
  const filter = () => {
    const words = box.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
    const shown = rows.filter((row) => !row.hidden).length;
    listing.querySelector("output").value = `${shown} of ${rows.length} rows`;
  };
  box.addEventListener("input", filter);
  filter();
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const head = button.parentElement;
    const body = head.closest("table").tBodies[0];
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentElement.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[head.cellIndex].textContent;
    const compare = head.classList.contains("number")
      ? (a, b) => text(a) - text(b)
      : (a, b) => text(a).localeCompare(text(b));
    body.append(...[...body.rows].sort((a, b) => sign * compare(a, b)));
  });
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", () => {
    const image = button.closest("figure").querySelector("img");
    const link = document.createElement("a");
    link.download = `${image.dataset.name}.${button.dataset.save}`;
    link.href = image.src;
    if (button.dataset.save === "png") {
      const canvas = document.createElement("canvas");
      [canvas.width, canvas.height] = [2 * image.naturalWidth, 2 * image.naturalHeight];
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      link.href = canvas.toDataURL();
    }
    link.click();
  });
}
