// study/loading.py runs these when a matrix does not list all of the study's families. In both,
// $families are the families that the matrix does not list.

// name: others
// Returns [family id, copies] for each of $families that one organism has.
MATCH (:Organism {id: $organism})<-[presence:PRESENT_IN]-(family) WHERE family.id IN $families
RETURN collect([family.id, coalesce(presence.copies, 1)])

// name: unlisted
// A profile entry is one PRESENT_IN. Returns how many $organisms have in all, how many of those are
// of $families, and the ids of the families in the latter.
UNWIND $organisms AS organism_id MATCH (organism:Organism {id: organism_id})
WITH sum(COUNT { (organism)<-[:PRESENT_IN]-() }) AS all_entries
CALL () {
  UNWIND $families AS family_id
  MATCH (family:Family {id: family_id})-[:PRESENT_IN]->(carrier) WHERE carrier.id IN $organisms
  RETURN count(*) AS unlisted_entries, collect(DISTINCT family.id) AS unlisted_families
}
RETURN all_entries, unlisted_entries, unlisted_families
