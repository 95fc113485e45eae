"""Reading the consequences that SnpEff (``ANN``) or `bcftools csq` (``BCSQ``) wrote into a VCF.

They are given the names that `sequences/consequences.py` would give, as far as a record allows.
SnpEff describes each SNP alone, so with it the SNPs of one codon are not counted together.
"""

import re
from collections.abc import Iterator

from phylomotif.data.variants import Locus
from phylomotif.sequences.calls import Change
from phylomotif.sequences.consequences import Effect, is_early, positional_effect
from phylomotif.sequences.reference import PROMOTER_LENGTH

#: Our consequence for a word in either tool's term. The first word that occurs decides.
_CONSEQUENCES = {
    "ablation": "deletion",
    "start_lost": "start_lost",
    "frameshift": "frameshift",
    "stop_gained": "stop_gained",
    "splice_acceptor": "splice_site",
    "splice_donor": "splice_site",
    "stop_lost": "stop_lost",
    "inframe_deletion": "inframe_deletion",
    "inframe_insertion": "inframe_insertion",
    "missense": "missense",
    "inframe_altering": "missense",
    "synonymous": "synonymous",
    "retained": "synonymous",
    "initiator_codon": "synonymous",
    "intron": "intron",
    "non_coding": "non_coding",
    "upstream": "upstream",
}
_LOSSES = ("deletion", "start_lost", "frameshift", "stop_gained", "splice_site")
_NAMED_BY_PROTEIN = ("missense", "stop_gained", "stop_lost", "frameshift")
#: A change of protein as SnpEff writes it, such as ``p.Ser91Phe``, and as bcftools does: 91S>91F.
_SNPEFF_PROTEIN = re.compile(r"p\.([A-Z][a-z]{2}|\*)(\d+)([A-Z][a-z]{2}|\*)?(?=fs|ext|$)")
_BCFTOOLS_PROTEIN = re.compile(r"(\d+)([A-Z*]).*>\d+([A-Z*])")


def snpeff_effects(annotation: str, change: Change) -> list[Effect]:
    """Return the effects of one allele. A promoter counts only if the change is in no gene."""
    effects = list(dict.fromkeys(_snpeff_entries(annotation, change)))
    in_genes = [effect for effect in effects if effect.consequence != "upstream"]
    return in_genes or effects or [positional_effect(change, "intergenic")]


def _snpeff_entries(annotation: str, change: Change) -> Iterator[Effect]:
    from Bio.SeqUtils import seq1

    for entry in annotation.split(","):
        fields = [*entry.split("|"), *[""] * 15]
        allele, term, _, name, gene_id = fields[:5]
        dna, protein, place, distance = fields[9], fields[10], fields[13], fields[14]
        if allele != change.alt or not (consequence := _consequence(term)) or not (name or gene_id):
            continue
        if consequence == "upstream" and distance.isdecimal() and int(distance) > PROMOTER_LENGTH:
            continue
        text = "M1?" if consequence == "start_lost" else dna or positional_effect(change).change
        if consequence in _NAMED_BY_PROTEIN and (match := _SNPEFF_PROTEIN.match(protein)):
            old, new = (
                seq1(code or "", custom_map={"Ter": "*"}) or code for code in match.group(1, 3)
            )
            text = f"{old}{match[2]}{'fs' if consequence == 'frameshift' else new}"
        is_loss = consequence in _LOSSES
        if numbers := re.fullmatch(r"(\d+)/(\d+)", place):
            is_loss = is_loss and is_early(int(numbers[1]) - 1, int(numbers[2]))
        yield Effect(_locus(gene_id or name, name), text, consequence, is_loss)


def bcftools_effects(annotation: str, change: Change) -> list[Effect]:
    """Return the effects of one allele, by itself if they are given, and else with its neighbours.

    A record does not give a protein's length, so every stop and frameshift counts as a loss.
    """
    alone, together = list[Effect](), list[Effect]()
    own = f"{change.position}{change.ref}>{change.alt}"
    for entry in annotation.split(","):
        term, name, gene_id, _, _, protein, dna = [*entry.split("|"), *[""] * 6][:7]
        is_own = own in dna.split("+") or not dna
        if not is_own or not (consequence := _consequence(term)) or not (name or gene_id):
            continue
        text = "M1?" if consequence == "start_lost" else positional_effect(change).change
        if consequence in _NAMED_BY_PROTEIN and (match := _BCFTOOLS_PROTEIN.match(protein)):
            text = f"{match[2]}{match[1]}{'fs' if consequence == 'frameshift' else match[3]}"
        effect = Effect(_locus(gene_id or name, name), text, consequence, consequence in _LOSSES)
        (together if "+" in dna else alone).append(effect)
    return list(dict.fromkeys(alone)) or together[:1] or [positional_effect(change)]


def _consequence(term: str) -> str | None:
    return next((ours for word, ours in _CONSEQUENCES.items() if word in term), None)


def _locus(gene_id: str, name: str) -> Locus:
    return Locus(gene_id, name if name and name != gene_id else None)
