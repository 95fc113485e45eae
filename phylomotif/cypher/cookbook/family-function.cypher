// The likely function of a family, by guilt by association: the pathways, GO processes or
// categories of its neighbours and of its significant partners in pairs, replacements, triplets and
// modules. Its own annotation is not used. Each piece of evidence weighs from 0 to 1. Partners with
// the same function largely repeat each other, so each counts half as much as the one before.
// $family: a family id or gene name
// $by = "pathway": pathway, process or category
// $level = 0.05: the significance level, for an adjusted p or a q
// $limit = 5: the maximum number of rows
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
// Gather the partners, with a weight for each kind of evidence. No fit of the constants is on
// record, so take them as judgements. docs/validation/accuracy.md gives the accuracy that results.
CALL (family) {
  // A pair weighs a half at a score of 8, and approaches 1 above that. Families that avoid each
  // other (a negative sign) do not count.
  MATCH (family)-[pair:COEVOLVES|REPLACES]-(partner)
  WHERE pair.q_value <= $level AND coalesce(pair.sign, 1) > 0
  RETURN partner, CASE type(pair) WHEN 'REPLACES' THEN 'replacement' ELSE 'pair' END AS kind,
         pair.score ^ 4 / (pair.score ^ 4 + 8 ^ 4) AS weight
  UNION
  MATCH (family)<-[:INPUT|OUTPUT]-(triplet:Triplet)-[:INPUT|OUTPUT]->(partner)
  WHERE triplet.q_value <= $level
  RETURN partner, 'rule' AS kind, triplet.support / 2 AS weight
  UNION
  MATCH (family)<-[:CONTAINS]-(module:Module)-[:CONTAINS]->(partner)
  WHERE module.p_adjusted <= $level
  RETURN partner, 'module' AS kind, 0.1 AS weight
  UNION
  // A neighbour weighs the square of the share of the family's proteins that are linked to it, of
  // which there must be three. A neighbour in one lineage alone thus weighs little. Adding 2 to the
  // total lowers the weight for a family with few proteins.
  MATCH (family)<-[:IN_FAMILY]-(protein)
  WITH collect(protein) AS proteins
  UNWIND proteins AS protein
  MATCH (protein)-[:ASSOCIATED]-()-[:IN_FAMILY]->(partner)
  WITH partner, count(DISTINCT protein) AS linked, size(proteins) AS total WHERE linked > 2
  RETURN partner, 'neighbour' AS kind, (toFloat(linked) / (total + 2)) ^ 2 AS weight
}
// A partner's weight is the sum, over the kinds, of its best evidence that is not negligible.
WITH family, partner, kind, max(weight) AS weight WHERE partner <> family AND weight >= 0.002
WITH family, partner, sum(weight) AS weight, collect(kind) AS kinds
// Many systems, such as the flagellum, are in no pathway. A partner with no pathway therefore votes
// for each letter of its COG category, at half its weight. R and S, the unknown functions, get none.
WITH *, $by = 'pathway' AND coalesce(partner.pathway, '') = '' AS lacksPathway,
     {A: 'RNA processing', B: 'chromatin', C: 'energy', D: 'cell division', E: 'amino acids',
      F: 'nucleotides', G: 'carbohydrates', H: 'coenzymes', I: 'lipids', J: 'translation',
      K: 'transcription', L: 'replication and repair', M: 'cell envelope', N: 'cell motility',
      O: 'protein modification and turnover', P: 'inorganic ions', Q: 'secondary metabolites',
      T: 'signal transduction', U: 'secretion', V: 'defence', W: 'extracellular structures',
      X: 'mobile elements', Y: 'nuclear structure', Z: 'cytoskeleton'} AS categories
WITH *, CASE WHEN lacksPathway THEN weight / 2 ELSE weight END AS vote ORDER BY vote DESC, partner.id
UNWIND CASE
  WHEN $by = 'process' THEN COLLECT { MATCH (partner)-[:IN_PROCESS]->(go) RETURN DISTINCT go.name }
  WHEN $by = 'category' THEN [partner.category]
  WHEN lacksPathway AND partner.category =~ '[A-Z]{1,5}'
    THEN [letter IN split(partner.category, '') WHERE letter IN keys(categories)
          | 'COG category ' + letter + ': ' + categories[letter]]
  ELSE [partner.pathway] END AS function
WITH family, function, collect(vote) AS weights,
     collect(coalesce(partner.gene, partner.id) + ' ('
             + reduce(text = kinds[0], next IN kinds[1..] | text + ', ' + next) + ')') AS evidence
WHERE function <> ''
// A function's score is w0 + w1 / 2 + w2 / 4 + ..., over its partners' weights from the highest.
RETURN family.id AS family, function, size(weights) AS partners,
       round(reduce(total = 0.0, i IN range(0, size(weights) - 1) | total + weights[i] / 2 ^ i), 3)
         AS score,
       evidence
ORDER BY score DESC, function LIMIT $limit
