// The presence map: an interactive tree beside a grid with a row for each organism, drawn by Plotly.
// A column of the grid is { name, kind, flags }, with a flag for each tip of the tree.

/** The colour of a true cell in each kind of column. A false cell takes the first, `absent`. */
const COLOURS = { absent: "#EEEEEE", trait: "#E69F00", carrier: "#009E73", unlinked: "#56B4E9", route: "#0072B2", family: "#0072B2" };
const LOSS_COLOUR = "#D55E00";
// These three limits are choices of layout. An organism's name needs ROW_PIXELS of height.
const MAX_COLUMNS = 150;
const MAX_GRID_PIXELS = 640;
const ROW_PIXELS = 13;

/** Plotly reads HTML tags and entities in all its texts, so users' text must be escaped. */
const escapeMarkup = (text) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** Shorten a text. One that ends in a bracket keeps its end, where an id tells equal names apart. */
function shorten(text, maxLength) {
  if (text.length <= maxLength) return text;
  const ending = text.endsWith(")") ? text.slice(-Math.floor(maxLength / 2)) : "";
  return `${text.slice(0, maxLength - 1 - ending.length)}…${ending}`;
}

/** Return Plotly's traces for the branches and, if the nodes have `states`, for gains and losses. */
function treeTraces({ parent, x, y }, states) {
  const nodes = parent.map((_, node) => node);
  const belowRoot = nodes.slice(0, -1);
  const traces = [{
    x: belowRoot.flatMap((node) => [x[node], x[parent[node]], x[parent[node]], null]),
    y: belowRoot.flatMap((node) => [y[node], y[node], y[parent[node]], null]),
    mode: "lines", line: { color: "#444444", width: 0.7, simplify: false },
  }];
  const changes = states ? [[true, COLOURS.carrier, "circle"], [false, LOSS_COLOUR, "x"]] : [];
  for (const [newState, color, symbol] of changes) {
    // The root has no parent, so a result that it has counts as a gain.
    const changed = nodes.filter((node) => states[node] === newState && Boolean(states[parent[node]]) !== newState);
    traces.push({
      x: changed.map((node) => (x[node] + (x[parent[node]] ?? 0)) / 2),
      y: changed.map((node) => y[node]),
      mode: "markers", marker: { color, symbol, size: 7 },
    });
  }
  return traces.map((trace) => ({ ...trace, type: "scatter", hoverinfo: "skip" }));
}

/** Return Plotly's trace for the grid. `tipsByRow` lists the tips from the top down. */
function gridTrace(cohort, columns, tipsByRow) {
  const kinds = Object.keys(COLOURS);
  const rowHoverTexts = tipsByRow.map((tip) => {
    const organism = cohort.tree.tips[tip];
    const lineage = Object.entries(organisms.lineage).filter(([, taxa]) => taxa[organism]);
    const lines = new Set([organisms.names[organism], organisms.ids[organism]]);
    lines.add(lineage.map(([rank, taxa]) => `${rank} ${taxa[organism]}`).join(", "));
    lines.add(`${cohort.trait}: ${cohort.positive[tip] ? "yes" : "no"} ${cohort.values?.[tip] ?? ""}`);
    return [...lines].filter(Boolean).map(escapeMarkup).join("<br>");
  });
  // Each column has a text for false and one for true. The trait's is in the row's text already.
  const cellHoverTexts = columns.map(({ name, kind }) => {
    const words = kind === "family" ? ["absent", "present"] : ["no", "yes"];
    return words.map((word) => (kind === "trait" ? "" : `${escapeMarkup(name)}: ${word}`));
  });
  return {
    type: "heatmap", xaxis: "x2", showscale: false, xgap: 1, zmin: 0, zmax: kinds.length - 1,
    // A cell's value is the position of its colour in COLOURS.
    colorscale: kinds.map((kind, i) => [i / (kinds.length - 1), COLOURS[kind]]),
    z: tipsByRow.map((tip) => columns.map(({ kind, flags }) => (flags[tip] ? kinds.indexOf(kind) : 0))),
    text: rowHoverTexts.map((text) => Array(columns.length).fill(text)),
    customdata: tipsByRow.map((tip) => columns.map(({ flags }, c) => cellHoverTexts[c][Number(flags[tip])])),
    hovertemplate: "%{text}<br><b>%{customdata}</b><extra></extra>",
  };
}

/**
 * Return the elements of a map with the trait's column and then `otherColumns`. For a result, also
 * give its `states` at all nodes of the tree, and its `wording`. Plotly needs the map's element to
 * be in the page, so it is drawn only when page.js calls its `draw`.
 */
function presenceMap(cohort, otherColumns, states, wording) {
  const { tree } = cohort;
  const traitColumn = { name: cohort.trait, kind: "trait", flags: cohort.positive };
  const columns = [traitColumn, ...otherColumns.slice(0, MAX_COLUMNS)];
  const tipsByRow = tree.tips.map((_, tip) => tip).sort((a, b) => tree.y[a] - tree.y[b]);
  const height = Math.min(ROW_PIXELS * tipsByRow.length + 20, MAX_GRID_PIXELS);
  const treeShareOfWidth = 1 - Math.min(0.72, 0.04 * columns.length + 0.05);

  /** Return as many of the organisms' names as fit, for the rows that are in view. */
  function nameTicks([bottomRow, topRow]) {
    const step = Math.max(1, Math.ceil(((bottomRow - topRow) * ROW_PIXELS) / height));
    const tickvals = tipsByRow.map((_, row) => row).filter((row) => row % step === 0 && row >= topRow && row <= bottomRow);
    const ticktext = tickvals.map((row) => escapeMarkup(shorten(organisms.names[tree.tips[tipsByRow[row]]], 46)));
    return { tickvals, ticktext };
  }

  const allRows = [tipsByRow.length - 0.5, -0.5];
  const plainAxis = { showgrid: false, zeroline: false, fixedrange: true, tickfont: { size: 10 } };
  const layout = {
    height: height + 185, margin: { l: 10, r: 270, t: 140, b: 45 }, showlegend: false,
    hoverlabel: { bgcolor: "white" }, modebar: { orientation: "v" },
    xaxis: { ...plainAxis, domain: [0, treeShareOfWidth - 0.01], visible: Boolean(tree.unit), title: { text: tree.unit ?? "", font: { size: 11 } } },
    xaxis2: {
      ...plainAxis, domain: [treeShareOfWidth, 1], side: "top", tickangle: -90, ticks: "",
      tickvals: columns.map((_, c) => c), ticktext: columns.map(({ name }) => escapeMarkup(shorten(name, 24))),
    },
    yaxis: { ...plainAxis, ...nameTicks(allRows), fixedrange: false, range: [...allRows], anchor: "x2", side: "right", minallowed: -0.5, maxallowed: allRows[0] },
  };
  const config = {
    responsive: true, displaylogo: false, displayModeBar: true, doubleClick: "reset", showTips: false,
    modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
  };
  const map = element("div", { className: "map" });
  map.draw = async () => {
    await Plotly.newPlot(map, [...treeTraces(tree, states), gridTrace(cohort, columns, tipsByRow)], layout, config);
    // After a zoom, more names fit. Setting them raises this event again, which must then do nothing.
    map.on("plotly_relayout", (change) => {
      if ("yaxis.tickvals" in change) return;
      const { tickvals, ticktext } = nameTicks(map.layout.yaxis.range);
      Plotly.relayout(map, { "yaxis.tickvals": tickvals, "yaxis.ticktext": ticktext });
    });
  };

  const meanings = {
    trait: "has the trait", carrier: wording?.carrier, unlinked: "has the genes, not linked",
    route: "fits this route", family: "has the family",
  };
  const keys = [...new Set(columns.map(({ kind }) => kind))].map((kind) => ["■", COLOURS[kind], meanings[kind]]);
  if (states) keys.push(["●", COLOURS.carrier, wording.gains], ["✖", LOSS_COLOUR, wording.losses]);
  const legend = keys.map(([mark, colour, text]) =>
    element("span", { className: "key" }, element("span", { style: `color: ${colour}` }, mark), ` ${text}`),
  );
  const columnsNote = otherColumns.length > MAX_COLUMNS ? ` The first ${MAX_COLUMNS} columns are drawn.` : "";
  const note = `Each row is an organism, on ${tree.description}. Point at a cell for its name. ` +
    `Drag up or down to zoom in until all are ${tipsByRow.length > height ? "drawn and " : ""}named; double-click to go back.${columnsNote}`;
  return [element("p", { className: "note" }, note), element("p", {}, legend), map];
}
