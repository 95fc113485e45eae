// Sortable tables, which show only their first rows until the reader asks for all or prints them.
//
// A cell is one of these:
//   text or a number
//   an array of terms     links to their families
//   { hit: key }          a link to a result
//   { target, text }      a link to any view, as for `linkTo`
//   { highlighted: text } a shaded count

// A table starts with this many rows, and a cell with this many families. Both are choices of layout.
const INITIAL_ROWS = 10;
const INITIAL_FAMILIES = 6;
const NUMBER_PATTERN = /^≤?-?[\d.]+(e[-+]?\d+)?$/;

/** Return a cell as plain text, for sorting and printing. */
function cellText(cell) {
  if (typeof cell !== "object") return String(cell);
  if (Array.isArray(cell)) return cell.map(termLabel).join(", ");
  return cell.highlighted ?? cell.text ?? data.hits[cell.hit].name;
}

/** The families that the reader searched for. They are highlighted, and come first in long cells. */
let soughtFamilies = new Set();

function familyLinks(terms) {
  return terms.flatMap((term, i) => {
    const family = familyOf(term);
    const link = linkTo({ family: families.ids[family] }, termLabel(term));
    link.classList.toggle("sought", soughtFamilies.has(family));
    link.title = `${families.ids[family]} ${families.name[family]}`;
    return i ? [", ", link] : [link];
  });
}

/** Return what a cell shows on screen. A long list of families ends in a button for the rest. */
function cellContent(cell) {
  if (cell.hit) return linkTo({ result: cell.hit }, cellText(cell));
  if (cell.target) return linkTo(cell.target, cell.text);
  if (!Array.isArray(cell)) return cellText(cell);
  if (cell.length <= INITIAL_FAMILIES + 1) return familyLinks(cell);
  const showAll = element("button", {}, `and ${cell.length - INITIAL_FAMILIES} more`);
  showAll.onclick = () => showAll.parentElement.replaceChildren(...familyLinks(cell));
  const isSought = (term) => soughtFamilies.has(familyOf(term));
  const soughtFirst = [...cell].sort((a, b) => isSought(b) - isSought(a));
  return [...familyLinks(soughtFirst.slice(0, INITIAL_FAMILIES)), " ", showAll];
}

/**
 * Return the element of a table. Its first argument is a `Listing` (outputs/chapters.py). With
 * `rowNumbers`, it has only those rows, in that order. page.js calls its `draw` around printing.
 */
function sortableTable({ columns, rows, significantRows = rows.length, browserUrl }, rowNumbers, initialRows = INITIAL_ROWS) {
  const order = rowNumbers ? [...rowNumbers] : rows.map((_, i) => i);
  const isNumeric = columns.map((_, c) =>
    rows.every((row) => !Array.isArray(row[c]) && (row[c] === "" || NUMBER_PATTERN.test(cellText(row[c])))),
  );
  const body = element("tbody");
  const showAll = element("button");
  // Hiding three rows or fewer is not worth a button.
  let visibleRows = order.length > initialRows + 3 ? initialRows : order.length;

  function rowElement(i, isPrinting) {
    const cells = rows[i].map((cell, c) => {
      const className = `${isNumeric[c] ? "number" : ""} ${cell.highlighted ? "breaks" : ""}`;
      return element("td", { className }, isPrinting ? cellText(cell) : cellContent(cell));
    });
    if (browserUrl && !isPrinting) {
      const href = browserUrl.replace("RANK", rows[i][0]);
      const title = "Needs this study's server to run on your machine";
      cells.push(element("td", { className: "browser" }, element("a", { href, title }, "Browser")));
    }
    return element("tr", i < significantRows ? {} : { className: "not-significant", title: "Not significant" }, cells);
  }

  /** For printing, draw all rows as plain text: links print slowly, and buttons not on every page. */
  function draw(isPrinting = false) {
    body.replaceChildren();
    for (const i of isPrinting ? order : order.slice(0, visibleRows)) body.append(rowElement(i, isPrinting));
    headers.forEach((header, c) => {
      const content = isPrinting ? columns[c] : sortButtons[c];
      if (header.firstChild !== content) header.replaceChildren(content);
    });
    showAll.textContent = `Show all ${formatCount(order.length)} rows`;
    showAll.hidden = visibleRows >= order.length;
  }

  /** Sort by column c: ascending, or descending if it is ascending already. */
  function sortBy(c) {
    const sign = headers[c].ariaSort === "ascending" ? -1 : 1;
    for (const header of headers) header.ariaSort = null;
    headers[c].ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = rows.map((row) => cellText(row[c]).replace(/^≤/, ""));
    const compare = isNumeric[c] ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    order.sort((a, b) => sign * compare(keys[a], keys[b]) || a - b);
    draw();
  }

  const headers = columns.map((_, c) => element("th", { className: isNumeric[c] ? "number" : "" }));
  const sortButtons = columns.map((name, c) => element("button", { onclick: () => sortBy(c) }, name));
  showAll.onclick = () => {
    visibleRows = order.length;
    draw();
  };
  draw();
  const table = element("table", {}, element("thead", {}, element("tr", {}, headers)), body);
  const parts = [element("div", { className: "wide" }, table), element("p", { className: "controls" }, showAll)];
  return element("div", { className: "listing", draw }, parts);
}

/** Return a section that the reader can fold and unfold by its title. */
function foldable(title, isOpen, ...content) {
  return element("details", { open: isOpen }, element("summary", {}, title), ...content);
}

/**
 * Return a table with a row for each item. `columns` maps each heading to a function that makes the
 * cell from an item and its position. A column whose cells are all blank is left out.
 */
function itemTable(items, columns, initialRows = INITIAL_ROWS) {
  const filled = Object.entries(columns).filter(([, makeCell]) => items.some((item, i) => makeCell(item, i) !== ""));
  const rows = items.map((item, i) => filled.map(([, makeCell]) => makeCell(item, i)));
  return sortableTable({ columns: filled.map(([heading]) => heading), rows }, null, initialRows);
}
