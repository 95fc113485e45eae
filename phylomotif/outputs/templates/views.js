// The view of one result (a system, module or route), and the view of one family.
// A `cohort` comes from `cohortOf` in data.js, and "flags" have a boolean for each tip of its tree.

/** Return a table with a row for each of these organisms. `extraColumns` are as for `itemTable`. */
function organismTable(listed, extraColumns = {}) {
  const lineageColumns = Object.entries(organisms.lineage).map(([rank, taxa]) => [rank, (organism) => taxa[organism]]);
  const columns = {
    name: (organism) => (organisms.names[organism] === organisms.ids[organism] ? "" : organisms.names[organism]),
    organism: (organism) => organisms.ids[organism],
    ...Object.fromEntries(lineageColumns),
    ...extraColumns,
  };
  return itemTable(listed, columns);
}

/**
 * Return the lists of the organisms whose trait disagrees with a result, and that of all carriers.
 * Those that are `unlinked` have the genes but not their links. They get a list of their own, and
 * are never said to lack the result. `isAbsent` says that the trait goes with not carrying it, and
 * `familyColumns` are the map's columns for its families.
 */
function organismLists(cohort, { carriers, unlinked = [], isAbsent, wording = data.wordings[0] }, familyColumns) {
  const { positive, tree: { tips } } = cohort;
  const tipOf = new Map(tips.map((organism, tip) => [organism, tip]));
  const familiesWhere = (organism, isPresent) =>
    familyColumns.filter(({ flags }) => flags[tipOf.get(organism)] === isPresent).map(({ family }) => family);
  const geneColumns = familyColumns.length <= 1 ? {} : {
    "families present": (organism) => familiesWhere(organism, true).length,
    has: (organism) => familiesWhere(organism, true),
    lacks: (organism) => familiesWhere(organism, false),
  };
  const trait = (organism) => cohort.values?.[tipOf.get(organism)] ?? (positive[tipOf.get(organism)] ? "yes" : "no");

  function listSection(title, includesTip, isOpen, note = []) {
    const listed = tips.filter((_, tip) => includesTip(tip));
    listed.sort((a, b) => organisms.names[a].localeCompare(organisms.names[b]));
    // The title of an open list gives its side of the trait, so it needs that column only for numbers.
    const columns = cohort.values || !isOpen ? { trait, ...geneColumns } : geneColumns;
    return foldable(`${title} (${formatCount(listed.length)})`, isOpen, note, listed.length ? organismTable(listed, columns) : "None.");
  }

  const lists = [["Positives", true], ["Negatives", false]].flatMap(([name, side]) => {
    const shouldCarry = side !== isAbsent;
    const disagreeing = shouldCarry
      ? listSection(`${name} that ${wording.does_not}`, (tip) => positive[tip] === side && !carriers[tip] && !unlinked[tip], true)
      : listSection(`${name} that ${wording.does}`, (tip) => positive[tip] === side && carriers[tip], true);
    const isUnlinked = (tip) => positive[tip] === side && unlinked[tip];
    if (!tips.some((_, tip) => isUnlinked(tip))) return [disagreeing];
    const reason = `These are not counted as carriers, because the genes lie apart: too few are linked to each other in the network “${cohort.network}”.`;
    return [disagreeing, listSection(`${name} that have the genes, but not linked`, isUnlinked, shouldCarry, element("p", { className: "note" }, reason))];
  });
  return [...lists, listSection(wording.carriers, (tip) => carriers[tip], false)];
}

/** Return a text such as "3 of 20 organisms with the trait motile, and 1 of 30 without". */
function sharesText(cohort, flags) {
  const [positives, negatives] = cohort.countBySide(flags).map((count, side) => `${formatCount(count)} of ${formatCount(cohort.sideSizes[side])}`);
  return `${positives} organisms with the trait ${cohort.trait}, and ${negatives} without`;
}

/** Return a text such as "3 positives and 1 negative". */
function countsText(cohort, flags) {
  const nouns = ["positive", "negative"];
  return cohort.countBySide(flags).map((count, side) => `${formatCount(count)} ${nouns[side]}${count === 1 ? "" : "s"}`).join(" and ");
}

/** Return the sentences that say how many organisms carry a result. */
function carriersText(cohort, hit, carriers, unlinked) {
  const sentences = [`${sharesText(cohort, carriers)}, ${data.wordings[hit.wording].does}.`];
  if (hit.isAbsent) {
    sentences.unshift("The trait goes with the absence of these genes.");
    sentences.push(`The other ${countsText(cohort, carriers.map((isCarrier) => !isCarrier))} do not.`);
  }
  if (hit.unlinked) {
    const genes = hit.isSignificant ? "All or most of its genes" : "The genes of that candidate";
    sentences.push(`${genes} are present, but not linked, in ${countsText(cohort, unlinked)}, which therefore do not count as carriers.`);
  }
  return sentences.join(" ");
}

/** Return a family's column for `presenceMap`. */
async function familyColumn(cohort, family) {
  return { name: familyLabel(family), kind: "family", family, flags: cohort.atTips(await presenceOf(family)) };
}

/** Return the table of a result's terms and of its related ones, with the organisms that meet each. */
async function termSection(cohort, hit) {
  const terms = [...hit.terms, ...hit.related.map(([term]) => term)];
  const roles = [...hit.terms.map(() => (hit.related.length ? "member" : "")), ...hit.related.map(([, role]) => role)];
  const columns = await Promise.all(terms.map((term) => familyColumn(cohort, familyOf(term))));
  const counts = columns.map(({ flags }, i) => cohort.countBySide(terms[i] < 0 ? flags.map((isPresent) => !isPresent) : flags));
  const extraColumns = {
    role: (_, i) => roles[i],
    positives: (_, i) => counts[i][0],
    negatives: (_, i) => counts[i][1],
  };
  const exception = terms.some((term) => term < 0) ? ", or after “no” those that lack it" : "";
  const note = element("p", { className: "note" }, `The counts are the organisms that have the family${exception}.`);
  return foldable(`Families (${formatCount(terms.length)})`, true, note, familyTable(terms, extraColumns));
}

/** Return the elements of a result's view: its map, its organisms, its families and its figures. */
async function resultView(key) {
  const hit = data.hits[key];
  const cohort = cohortOf(hit.run);
  const wording = data.wordings[hit.wording];
  const states = decodeFlags(hit.states, cohort.tree.parent.length);
  const carriers = states.slice(0, cohort.tree.tips.length); // The tips are the first nodes.
  const unlinked = decodeFlags(hit.unlinked, carriers.length);
  const familyColumns = await Promise.all(hit.terms.map((term) => familyColumn(cohort, familyOf(term))));
  const routeColumns = hit.parts.map((partKey) => data.hits[partKey]).map((route) => (
    { name: route.name, kind: "route", flags: decodeFlags(route.states, carriers.length) }
  ));
  const equalsItsFamily = familyColumns.length === 1 && familyColumns[0].flags.every((flag, tip) => flag === carriers[tip]);
  const columns = [
    ...(equalsItsFamily ? [] : [{ name: hit.title, kind: "carrier", flags: carriers }]),
    ...(hit.unlinked ? [{ name: "genes not linked", kind: "unlinked", flags: unlinked }] : []),
    ...(routeColumns.length ? routeColumns : familyColumns),
  ];
  const figures = await Promise.all(hit.pictures.map(figureElement));
  return [
    element("h1", {}, hit.heading, " ", element("small", {}, `${hit.title} of ${cohort.topic}`)),
    element("p", { className: hit.isSignificant ? "" : "caution" }, hit.significanceText),
    element("p", {}, carriersText(cohort, hit, carriers, unlinked)),
    ...presenceMap(cohort, columns, states, wording),
    ...organismLists(cohort, { carriers, unlinked, isAbsent: hit.isAbsent, wording }, routeColumns.length ? [] : familyColumns),
    await termSection(cohort, hit),
    ...(figures.length ? [foldable(`Figures for a paper (${figures.length})`, false, figures)] : []),
  ];
}

/**
 * Return the elements of a family's view: its description, the results that have it, and its map.
 * The map is beside the trait of `run`, or beside the report's first trait if that run has none.
 */
async function familyView(id, run) {
  const family = families.ids.indexOf(id);
  const present = await presenceOf(family);
  soughtFamilies = new Set([family]);
  const properties = { Id: id, Description: families.name[family], Category: families.category[family], Pathway: families.pathway[family] };
  const description = Object.entries(properties).filter(([, text]) => text).map(([name, text]) => `${name}: ${text}.`);
  const opening = [
    element("h1", {}, familyLabel(family), " ", element("small", {}, "family")),
    element("p", {}, `${description.join(" ")} In ${formatCount(families.carriers[family])} of ${formatCount(organisms.ids.length)} organisms.`),
    ...matchingTables((row) => (familiesInRow(row).includes(family) ? WHOLE_NAME : NO_MATCH)),
  ];
  if (!present) return [...opening, element("p", {}, "The study is too large for this file to hold every profile.")];
  const runByTrait = new Map(
    Object.entries(data.chapters).filter(([, chapter]) => chapter.trait).map(([runId, chapter]) => [chapter.trait, runId]),
  );
  if (!runByTrait.size) {
    const carriers = organisms.ids.map((_, organism) => organism).filter((organism) => present[organism]);
    return [...opening, foldable(`Carriers (${formatCount(carriers.length)})`, true, organismTable(carriers))];
  }
  const rows = [...runByTrait].map(([trait, runId]) => {
    const { countBySide, atTips, sideSizes } = cohortOf(runId);
    const counts = countBySide(atTips(present)).flatMap((count, side) => [count, sideSizes[side]]);
    return [{ text: trait, target: { family: id, run: runId } }, ...counts];
  });
  const countsByTrait = sortableTable({ columns: ["trait", "positives with it", "of", "negatives with it", "of"], rows });
  const cohort = cohortOf(data.chapters[run]?.trait ? run : [...runByTrait.values()][0]);
  const column = await familyColumn(cohort, family);
  const [shareOfPositives, shareOfNegatives] = cohort.countBySide(column.flags).map((count, side) => count / cohort.sideSizes[side]);
  return [
    ...opening,
    ...(runByTrait.size > 1 ? [foldable("Beside each trait: choose one for the map", true, countsByTrait)] : []),
    element("h2", {}, `Beside ${cohort.trait}`),
    element("p", {}, `${sharesText(cohort, column.flags)}, have it.`),
    ...presenceMap(cohort, [column]),
    ...organismLists(cohort, { carriers: column.flags, isAbsent: shareOfPositives < shareOfNegatives }, [column]),
  ];
}
