// name: variant
// A variant by its id or label, with its set, its family, and any members of a pool.
MATCH (variant:Variant) WHERE variant.id = $name OR variant.label = $name
MATCH (set:VariantSet {load: variant.load})
RETURN variant {.id, .label, .contig, .position, .ref, .alt}, set.name,
       head([(variant)-[:VARIANT_OF]->(family) | family.id]),
       COLLECT { UNWIND coalesce(variant.members, []) AS id
                 MATCH (member:Variant {id: id}) WHERE member.load = variant.load
                 RETURN member {.label, .contig, .position, .ref, .alt} }
ORDER BY variant.id LIMIT 1

// name: variants_of_gene
MATCH (family:Family)<-[:VARIANT_OF]-(variant) WHERE toLower(family.gene) = toLower($gene)
RETURN variant.label ORDER BY variant.position, variant.id

// name: neighbours
// The families of the genes around a family's gene, in the first organism that has gene order.
MATCH (:Family {id: $family})<-[:IN_FAMILY]-(gene)-[:IN_ORGANISM]->(organism)
WHERE gene.position IS NOT NULL
WITH gene, organism ORDER BY organism.id, gene.id LIMIT 1
MATCH (organism)<-[:IN_ORGANISM]-(other {contig: gene.contig})-[:IN_FAMILY]->(family)
WHERE abs(other.position - gene.position) <= $genes
RETURN family.id ORDER BY other.position, family.id
