// Decoding the report's data, and helpers that make elements. outputs/report_data.py writes the
// data and explains its encodings. A `family` or an `organism` is a position in the lists below.
const data = JSON.parse(document.getElementById("data").textContent);
const { families, organisms } = data;

/** Make an element. A string among the children becomes a text node, so it can never be markup. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

const formatCount = (count) => count.toLocaleString("en");
/** A term is a family's position, or the bitwise complement of that if the family must be absent. */
const familyOf = (term) => (term < 0 ? ~term : term);
const familyLabel = (family) => families.labels[family] || families.ids[family];
const termLabel = (term) => (term < 0 ? data.absence : "") + familyLabel(familyOf(term));
/** Make a link to a view of this page, such as `{ result: key }`. page.js lists the views. */
const linkTo = (target, text) => element("a", { href: `#${new URLSearchParams(target)}` }, text);
const decodeBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
/** Return the first `length` bits as booleans. The highest bit of each byte comes first. */
const unpackBits = (bytes, length) =>
  Array.from({ length }, (_, i) => Boolean((bytes[i >> 3] >> (7 - (i & 7))) & 1));
const decodeFlags = (text, length) => unpackBits(decodeBase64(text), length);

async function decompress(text) {
  const stream = new Blob([decodeBase64(text)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A promise of the presence matrix, which is decompressed when it is first needed. */
let matrixBytes;

/** Return whether each organism has a family, or null if the report lacks the family's profile. */
async function presenceOf(family) {
  const row = data.matrix.rows ? data.matrix.rows.indexOf(family) : family;
  if (row < 0) return null;
  matrixBytes ??= decompress(data.matrix.bits);
  const bytesPerRow = Math.ceil(organisms.ids.length / 8);
  return unpackBits((await matrixBytes).subarray(row * bytesPerRow), organisms.ids.length);
}

/**
 * Return the chapter of a run on a trait, with its organisms decoded. "Flags" are booleans, one for
 * each tip of the run's tree. The result has these fields besides those of the chapter:
 *   positive     the flags of the organisms that have the trait
 *   atTips       turns a value for each organism of the report into one for each tip
 *   countBySide  counts the true flags, as [in positives, in negatives]
 *   sideSizes    the numbers of all organisms, as [positives, negatives]
 */
function cohortOf(run) {
  const chapter = data.chapters[run];
  const tree = data.trees[chapter.tree];
  const positive = decodeFlags(chapter.positive, tree.tips.length);
  const atTips = (values) => tree.tips.map((organism) => values[organism]);
  const countBySide = (flags) =>
    [true, false].map((side) => flags.filter((flag, tip) => flag && positive[tip] === side).length);
  return { ...chapter, tree, positive, atTips, countBySide, sideSizes: countBySide(positive.map(() => true)) };
}
