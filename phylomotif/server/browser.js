// This script runs before Neo4j Browser starts, and writes our settings into Browser's storage.
// Setting them by Browser's commands would fill the page with their output.
// browser.py defines `phylomotif` above this text.
const linkedQuery = new URLSearchParams(location.search).get("arg") ?? "";
// Any web page can link here, so a link's query runs by itself only if it draws a run's results.
const drawsResults = phylomotif.resultQueryPatterns.some((pattern) =>
  new RegExp(`^${pattern}$`).test(linkedQuery),
);
const settings = JSON.parse(localStorage.getItem("neo4j.settings") ?? "{}");
// autoComplete would add every stored edge between the nodes of a result to its drawing.
settings.autoComplete = false;
settings.initCmd = drawsResults ? linkedQuery : phylomotif.defaultQuery;
localStorage.setItem("neo4j.settings", JSON.stringify(settings));
localStorage.setItem("neo4j.grass", JSON.stringify(phylomotif.style));

// Browser copies the guide's inputs into its queries only when a key is released, which misses a
// value pasted with the mouse, and it does not escape quotes. This runs after Browser's handler.
for (const eventType of ["input", "keyup"]) {
  document.addEventListener(eventType, ({ target }) => {
    const parameter = target.getAttribute?.("value-for");
    if (!parameter) return;
    // JSON's escapes are also Cypher's. The outer quotes are cut off, since the query has its own.
    const escaped = JSON.stringify(target.value.trim()).slice(1, -1);
    for (const span of document.querySelectorAll(`[value-key="${parameter}"]`)) {
      span.textContent = escaped;
    }
  });
}
