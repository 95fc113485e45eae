// The address after "#" names what is shown, so the browser's Back returns to it.
const [overview, view, box] = ["overview", "view", "search"].map((id) => document.getElementById(id));
const place = () => new URLSearchParams(location.hash.slice(1));

function contentAt(here) {
  if (Object.hasOwn(data.hits, here.get("result"))) return resultView(here.get("result"));
  if (families.ids.includes(here.get("family"))) return familyView(here.get("family"), here.get("run"));
  return here.has("search") ? searchView(here.get("search")) : null;
}

let turn = 0;

async function show() {
  const [own, here] = [++turn, place()];
  sought = new Set();
  const content = await contentAt(here);
  if (own !== turn) return;
  if (here.has("search") || !content) box.value = here.get("search") ?? "";
  for (const map of view.querySelectorAll(".map")) Plotly.purge(map);
  view.replaceChildren();
  if (content) view.append(element("p", { className: "controls" }, element("button", { onclick: () => history.back() }, "← Back")), ...content);
  [view.hidden, overview.hidden] = [!content, Boolean(content)];
  await Promise.all([...view.querySelectorAll(".map")].map((map) => map.start()));
  const target = content || history.state ? null : document.getElementById(location.hash.slice(1));
  if (target) target.scrollIntoView();
  else scrollTo(0, history.state?.top ?? 0);
}

const keepPlace = () => history.replaceState({ top: scrollY }, "");
history.scrollRestoration = "manual";
addEventListener("click", (event) => event.target.closest?.("a[href^='#']") && keepPlace(), true);
addEventListener("hashchange", show);

box.addEventListener("input", () => {
  const hash = box.value.trim() ? `#${new URLSearchParams({ search: box.value })}` : "#answers";
  if (place().has("search")) history.replaceState(null, "", hash);
  else {
    keepPlace();
    history.pushState(null, "", hash);
  }
  show();
});

let unfolded = null;

/** Paper gets every row of every table on view, folded or not. */
function setPrinting(isPrinting) {
  if (isPrinting === (unfolded !== null)) return;
  const main = view.hidden ? overview : view;
  const folded = unfolded ?? [...main.querySelectorAll("details:not([open], .record)")];
  for (const details of folded) details.open = isPrinting;
  for (const listing of main.querySelectorAll(".listing")) listing.draw(isPrinting);
  unfolded = isPrinting ? folded : null;
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (media) => setPrinting(media.matches));

for (const slot of overview.querySelectorAll("[data-listing]")) {
  slot.replaceWith(table(data.chapters[slot.dataset.run].listings[slot.dataset.listing]));
}
show();
for (const slot of overview.querySelectorAll("[data-picture]")) {
  slot.replaceWith(await picture(slot.dataset.picture));
}
