// Starting the page, moving between its views, and printing.
//
// The part of the address after "#" names the view, so the browser's Back button works:
//   #result=KEY         one system, module or route
//   #family=ID&run=RUN  one family, beside the trait of that run (which is optional)
//   #search=WORDS       a search
// Anything else shows the overview, scrolled to the element with that id.
const overview = document.getElementById("overview");
const view = document.getElementById("view");
const searchBox = document.getElementById("search");
const addressParameters = () => new URLSearchParams(location.hash.slice(1));

/** Return the elements of the view that an address names, or null for the overview. */
function viewFor(parameters) {
  if (Object.hasOwn(data.hits, parameters.get("result"))) return resultView(parameters.get("result"));
  if (families.ids.includes(parameters.get("family"))) return familyView(parameters.get("family"), parameters.get("run"));
  return parameters.has("search") ? searchView(parameters.get("search")) : null;
}

/** Views take time to build. One that a later request has overtaken is dropped. */
let latestRequest = 0;

async function showCurrentAddress() {
  const request = ++latestRequest;
  const parameters = addressParameters();
  soughtFamilies = new Set();
  const content = await viewFor(parameters);
  if (request !== latestRequest) return;
  if (parameters.has("search") || !content) searchBox.value = parameters.get("search") ?? "";
  for (const map of view.querySelectorAll(".map")) Plotly.purge(map);
  view.replaceChildren();
  if (content) view.append(element("p", { className: "controls" }, element("button", { onclick: () => history.back() }, "← Back")), ...content);
  view.hidden = !content;
  overview.hidden = Boolean(content);
  await Promise.all([...view.querySelectorAll(".map")].map((map) => map.draw()));
  // An address that the reader comes back to has its scroll position in `history.state`.
  const anchor = content || history.state ? null : document.getElementById(location.hash.slice(1));
  if (anchor) anchor.scrollIntoView();
  else scrollTo(0, history.state?.top ?? 0);
}

const saveScrollPosition = () => history.replaceState({ top: scrollY }, "");
history.scrollRestoration = "manual";
addEventListener("click", (event) => {
  if (event.target.closest?.("a[href^='#']")) saveScrollPosition();
}, { capture: true });
addEventListener("hashchange", showCurrentAddress);

// A search is one step in the browser's history, however many letters are typed.
searchBox.addEventListener("input", () => {
  const hash = searchBox.value.trim() ? `#${new URLSearchParams({ search: searchBox.value })}` : "#answers";
  if (addressParameters().has("search")) history.replaceState(null, "", hash);
  else {
    saveScrollPosition();
    history.pushState(null, "", hash);
  }
  showCurrentAddress();
});

/** The sections that were unfolded for printing, or null while the page is not being printed. */
let unfoldedForPrinting = null;

/** Unfold every table of the current view with all its rows for printing, or undo that. */
function setPrinting(isPrinting) {
  const wasPrinting = unfoldedForPrinting !== null;
  if (isPrinting === wasPrinting) return;
  const visible = view.hidden ? overview : view;
  const sections = unfoldedForPrinting ?? [...visible.querySelectorAll("details:not([open], .record)")];
  for (const section of sections) section.open = isPrinting;
  for (const listing of visible.querySelectorAll(".listing")) listing.draw(isPrinting);
  unfoldedForPrinting = isPrinting ? sections : null;
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (media) => setPrinting(media.matches));

for (const placeholder of overview.querySelectorAll("[data-listing]")) {
  placeholder.replaceWith(sortableTable(data.chapters[placeholder.dataset.run].listings[placeholder.dataset.listing]));
}
showCurrentAddress();
for (const placeholder of overview.querySelectorAll("[data-picture]")) {
  placeholder.replaceWith(await figureElement(placeholder.dataset.picture));
}
