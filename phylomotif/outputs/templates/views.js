// The view of one result, and of one family.

/** The organisms at these positions of the report. */
function organismTable(list, extra = {}) {
  const columns = {
    name: (organism) => (organisms.names[organism] === organisms.ids[organism] ? "" : organisms.names[organism]),
    organism: (organism) => organisms.ids[organism],
    ...Object.fromEntries(Object.entries(organisms.lineage).map(([rank, own]) => [rank, (o) => own[o]])),
    ...extra,
  };
  return tableOf(list, columns);
}

/** Who breaks the pattern, and who carries. `members` are the columns of its families. */
function organismLists(cohort, carriers, isAbsent, members) {
  const { tips } = cohort.tree;
  const tip = new Map(tips.map((organism, j) => [organism, j]));
  const has = (organism) => members.filter(({ flags }) => flags[tip.get(organism)]).map(({ family }) => family);
  const parts = members.length > 1 ? { "families present": (o) => has(o).length, which: has } : {};
  const value = { trait: (o) => cohort.values?.[tip.get(o)] ?? (cohort.positive[tip.get(o)] ? "yes" : "no") };
  const [forPositives, forNegatives] = isAbsent ? ["have", "lack"] : ["lack", "have"];
  const fits = (j) => (carriers[j] !== isAbsent) === cohort.positive[j];
  return [
    [`Positives that ${forPositives} it`, (j) => cohort.positive[j] && !fits(j), true],
    [`Negatives that ${forNegatives} it`, (j) => !cohort.positive[j] && !fits(j), true],
    ["Carriers", (j) => carriers[j], false],
  ].map(([title, belongs, isOpen]) => {
    const list = tips.filter((_, j) => belongs(j));
    list.sort((a, b) => organisms.names[a].localeCompare(organisms.names[b]));
    const extra = cohort.values || !isOpen ? { ...value, ...parts } : parts;
    return folder(`${title} (${count(list.length)})`, isOpen, list.length ? organismTable(list, extra) : "None.");
  });
}

function shares(cohort, flags) {
  const [positives, negatives] = cohort.sides(flags).map((n, side) => `${count(n)} of ${count(cohort.sizes[side])}`);
  return `It is in ${positives} organisms with the trait ${cohort.trait}, and in ${negatives} without.`;
}

async function columnOf(cohort, family) {
  return { name: labelOf(family), kind: "family", family, flags: cohort.own(await presenceOf(family)) };
}

async function resultView(key) {
  const hit = data.hits[key];
  const cohort = cohortOf(hit.run);
  const states = flagsOf(bytesOf(hit.states), cohort.tree.parent.length);
  const carriers = states.slice(0, cohort.tree.tips.length);
  const listed = [...hit.families, ...hit.related.map(([family]) => family)];
  const columns = await Promise.all(listed.map((family) => columnOf(cohort, family)));
  const members = columns.slice(0, hit.families.length);
  const isPlain = members.length === 1 && members[0].flags.every((has, j) => has === carriers[j]);
  const whole = isPlain ? [] : [{ name: hit.title, kind: "carrier", flags: carriers }];
  const extra = {
    role: (_, i) => hit.related[i - members.length]?.[1] ?? (hit.related.length ? "member" : ""),
    positives: (_, i) => cohort.sides(columns[i].flags)[0],
    negatives: (_, i) => cohort.sides(columns[i].flags)[1],
  };
  const parts = hit.parts.map((key) => data.hits[key]).map((part) => (
    { name: part.name, kind: "family", flags: flagsOf(bytesOf(part.states), carriers.length) }
  ));
  const absence = hit.absent ? " The trait goes with its absence." : "";
  const figures = await Promise.all(hit.pictures.map(picture));
  return [
    element("h1", {}, hit.name, " ", element("small", {}, `${hit.title} of ${cohort.topic}`)),
    element("p", { className: hit.passes ? "" : "caution" }, hit.verdict),
    element("p", {}, shares(cohort, carriers) + absence),
    ...presenceMap(cohort, [...whole, ...(parts.length ? parts : members)], states),
    ...organismLists(cohort, carriers, hit.absent, parts.length ? [] : members),
    folder(`Families (${count(listed.length)})`, true, familyTable(listed, extra)),
    ...(figures.length ? [folder(`Figures for a paper (${figures.length})`, false, figures)] : []),
  ];
}

async function familyView(id, run) {
  const family = families.ids.indexOf(id);
  const present = await presenceOf(family);
  sought = new Set([family]);
  const facts = { Id: id, Description: families.name[family], Category: families.category[family], Pathway: families.pathway[family] };
  const known = Object.entries(facts).filter(([, text]) => text).map(([name, text]) => `${name}: ${text}.`);
  const parts = [
    element("h1", {}, labelOf(family), " ", element("small", {}, "family")),
    element("p", {}, `${known.join(" ")} In ${count(families.carriers[family])} of ${count(organisms.ids.length)} organisms.`),
    ...tablesWith((row) => (familiesIn(row).includes(family) ? 0 : Infinity)),
  ];
  if (!present) return [...parts, element("p", {}, "The study is too large for this file to hold every profile.")];
  const traits = new Map(Object.entries(data.chapters).filter(([, c]) => c.trait).map(([own, c]) => [c.trait, own]));
  if (!traits.size) {
    const carriers = organisms.ids.map((_, organism) => organism).filter((organism) => present[organism]);
    return [...parts, folder(`Carriers (${count(carriers.length)})`, true, organismTable(carriers))];
  }
  const rows = [...traits].map(([text, own]) => {
    const each = cohortOf(own);
    const sides = each.sides(each.own(present)).flatMap((n, side) => [n, each.sizes[side]]);
    return [{ text, place: { family: id, run: own } }, ...sides];
  });
  const counts = table({ columns: ["trait", "positives with it", "of", "negatives with it", "of"], rows });
  const cohort = cohortOf(data.chapters[run]?.trait ? run : [...traits.values()][0]);
  const column = await columnOf(cohort, family);
  return [
    ...parts,
    ...(traits.size > 1 ? [folder("Beside each trait: choose one for the map", true, counts)] : []),
    element("h2", {}, `Beside ${cohort.trait}`),
    element("p", {}, shares(cohort, column.flags)),
    ...presenceMap(cohort, [column]),
    ...organismLists(cohort, column.flags, false, [column]),
  ];
}
