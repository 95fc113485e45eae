// The search over families and over the rows of all tables.

// A match has one of these ranks, and lower ones are listed first: a whole gene name or id, the
// start of one, or a word in any other text. The ranks of several words are added up.
const [WHOLE_NAME, START_OF_NAME, OTHER_TEXT, NO_MATCH] = [0, 1, 2, Infinity];
/** Each table of a search starts with this many rows. */
const SEARCH_ROWS = 5;

/** Return a pattern for text at the start of a word, so that "motA" is not found in "chemotaxis". */
function wordPattern(word, patternAfter = "") {
  const escaped = word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\d])${escaped}${patternAfter}`, "iu");
}

/** Return a map from each family that matches a word to the rank of the match. */
function matchFamilies(word) {
  const start = wordPattern(word);
  // Panaroo numbers copies, as in "motA_2", and several names may be joined by slashes or tildes.
  const wholeName = wordPattern(word, "(_\\d\\d?)?($|[/~,; ])");
  const ranks = new Map();
  families.ids.forEach((id, family) => {
    const names = `${id} ${families.labels[family]}`;
    if (start.test(names)) ranks.set(family, wholeName.test(names) ? WHOLE_NAME : START_OF_NAME);
    else if (start.test(`${families.name[family]} ${families.pathway[family]}`)) ranks.set(family, OTHER_TEXT);
  });
  return ranks;
}

/**
 * Return the families of a table's row: those in its cells, and those of the result that it links
 * to. A module's row, which has families in its second cell, links to its whole system, and the
 * system's other families are not counted for it.
 */
function familiesInRow(row) {
  const terms = row.filter(Array.isArray).flat();
  const hit = data.hits[row.find((cell) => cell.hit)?.hit];
  const isModule = Array.isArray(row[1]);
  return (hit && !isModule ? [...hit.terms, ...terms] : terms).map(familyOf);
}

/** Return a section for each table of the report that has matching rows, with the best first. */
function matchingTables(rankOfRow) {
  const sections = Object.values(data.chapters).flatMap((chapter) =>
    chapter.listings.flatMap((listing) => {
      const matches = listing.rows.map((row, i) => ({ rank: rankOfRow(row), i })).filter(({ rank }) => rank < NO_MATCH);
      if (!matches.length) return [];
      const rowNumbers = matches.sort((a, b) => a.rank - b.rank || a.i - b.i).map(({ i }) => i);
      const notSignificant = rowNumbers.filter((i) => i >= listing.significantRows).length;
      const caveat = notSignificant ? `, of which ${formatCount(notSignificant)} in grey NOT significant` : "";
      const title = `${listing.title}${chapter.topic ? ` of ${chapter.topic}` : ""} (${formatCount(rowNumbers.length)}${caveat})`;
      return [foldable(title, true, sortableTable(listing, rowNumbers, SEARCH_ROWS))];
    }),
  );
  return sections.length ? sections : [element("p", {}, "No result in this report has it.")];
}

/** Return a table with a row for each term. `extraColumns` are as for `itemTable`. */
function familyTable(terms, extraColumns = {}, initialRows = INITIAL_ROWS) {
  const columns = {
    family: (term) => [term],
    id: (term) => (families.labels[familyOf(term)] ? families.ids[familyOf(term)] : ""),
    description: (term) => families.name[familyOf(term)],
    ...extraColumns,
  };
  return itemTable(terms, columns, initialRows);
}

/** Return the rank of a row for one word. If the word is a gene's name, only that gene matches. */
function rankInRow({ familyRanks, isGeneName, pattern }, row) {
  const best = familiesInRow(row).reduce((rank, family) => Math.min(rank, familyRanks.get(family) ?? NO_MATCH), NO_MATCH);
  if (isGeneName) return best === WHOLE_NAME ? WHOLE_NAME : NO_MATCH;
  const isInText = row.some((cell) => typeof cell === "string" && pattern.test(cell));
  return Math.min(best, isInText ? OTHER_TEXT : NO_MATCH);
}

/** Return the elements that list the families and the rows that match every word of a query. */
function searchView(query) {
  const words = query.split(/[\s,]+/).filter(Boolean).map((word) => {
    const familyRanks = matchFamilies(word);
    return { familyRanks, isGeneName: [...familyRanks.values()].includes(WHOLE_NAME), pattern: wordPattern(word) };
  });
  soughtFamilies = new Set(words.flatMap(({ familyRanks, isGeneName }) =>
    [...familyRanks.keys()].filter((family) => !isGeneName || familyRanks.get(family) === WHOLE_NAME),
  ));
  const rankOfFamily = (family) => words.reduce((sum, word) => sum + (word.familyRanks.get(family) ?? NO_MATCH), 0);
  const rankOfRow = (row) => (words.length ? words.reduce((sum, word) => sum + rankInRow(word, row), 0) : NO_MATCH);
  const matches = [...(words[0]?.familyRanks.keys() ?? [])].filter((family) => rankOfFamily(family) < NO_MATCH);
  matches.sort((a, b) => rankOfFamily(a) - rankOfFamily(b) || a - b);
  const carrierCounts = { organisms: (family) => families.carriers[family] };
  return [
    element("h1", {}, `Search: ${query}`),
    matches.length ? foldable(`Families (${formatCount(matches.length)})`, true, familyTable(matches, carrierCounts, SEARCH_ROWS)) : [],
    matchingTables(rankOfRow),
  ].flat();
}
