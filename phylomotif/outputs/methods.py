"""The report's methods paragraph, which users may copy into a paper, and its references."""

from collections.abc import Sequence

from phylomotif.data.assemblies import ASSEMBLY_SET
from phylomotif.data.catalogue import ClusteringSettings
from phylomotif.data.variants import POOLED_KINDS
from phylomotif.outputs.chapters import Chapter

#: The full reference for each citation that a sentence of the methods may hold.
_REFERENCES = {
    "Benjamini and Bogomolov 2014": "Benjamini Y, Bogomolov M (2014). Selective inference on "
    "multiple families of hypotheses. J R Stat Soc B 76:297–318.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. J R Stat Soc B "
    "57:289–300.",
    "Bennett 1962": "Bennett G (1962). Probability inequalities for the sum of independent random "
    "variables. J Am Stat Assoc 57:33–45.",
    "Cui et al. 2011": "Cui et al. (2011). Phylogenetically informed logic relationships "
    "improve detection of biological network organization.",
    "Felsenstein 1985": "Felsenstein J (1985). Phylogenies and the comparative method. Am Nat "
    "125:1–15.",
    "Fitch 1971": "Fitch WM (1971). Toward defining the course of evolution: minimum change for a "
    "specific tree topology. Syst Zool 20:406–416.",
    "Larralde 2022": "Larralde M (2022). Pyrodigal: Python bindings and interface to Prodigal, an "
    "efficient method for gene prediction in prokaryotes. J Open Source Softw 7:4296.",
    "Li 2018": "Li H (2018). Minimap2: pairwise alignment for nucleotide sequences. Bioinformatics "
    "34:3094–3100.",
    "Saitou and Nei 1987": "Saitou N, Nei M (1987). The neighbor-joining method: a new method for "
    "reconstructing phylogenetic trees. Mol Biol Evol 4:406–425.",
    "Schmidt et al. 2011": "Schmidt et al. (2011). Efficient α, β-motif finder for "
    "identification of phenotype-related functional modules.",
    "Steinegger and Söding 2017": "Steinegger M, Söding J (2017). MMseqs2 enables sensitive "
    "protein sequence searching for the analysis of massive data sets. Nat Biotechnol "
    "35:1026–1028.",
    "Westfall and Young 1993": "Westfall PH, Young SS (1993). Resampling-based multiple testing: "
    "examples and methods for p-value adjustment. Wiley, New York.",
}


_ASSEMBLIES = (
    "Variants were called by aligning the assemblies to a reference with minimap2 (Li 2018)."
)
_POOLING = (
    "For each gene, the losses of function were pooled, and so were the changes of its product and "
    "those of its promoter that had a frequency of at most 5%."
)


def methods_paragraph(
    chapters: Sequence[Chapter], shape: tuple[int, int], clustering: ClusteringSettings | None
) -> str:
    """Return the methods of all chapters as one paragraph, with each sentence once.

    A sentence that holds for only some of an analysis's runs begins by naming their traits.
    `shape` is the numbers of families and of organisms in the report's dataset. That covers the
    organisms of all chapters together, so a single run may have used fewer. `clustering` is None
    unless phylomotif made the families itself.
    """
    sentences = []
    if clustering and clustering.caller:
        sentences.append(f"Genes were called with {clustering.caller} (Larralde 2022).")
    if clustering:
        program = f"{clustering.program} (Steinegger and Söding 2017)"
        limits = f"{clustering.identity:g}% identity and {clustering.coverage:g}% coverage"
        sentences.append(f"Proteins were clustered into families with {program} at {limits}.")
    sets = dict.fromkeys(calls for chapter in chapters for calls in chapter.dataset.variant_calls)
    if any(calls.name == ASSEMBLY_SET for calls in sets):
        sentences.append(_ASSEMBLIES)
    variant_count = sum(len(calls.features) for calls in sets)
    counts = {"gene families": shape[0], "variants and pools of variants": variant_count}
    features = " and of ".join(f"{count:,} {noun}" for noun, count in counts.items() if count)
    matrix = f"{features} in {shape[1]:,} genomes"
    versions = ", ".join(sorted({chapter.run.version for chapter in chapters}))
    sentences.append(f"The presence of {matrix} was analysed with phylomotif {versions}.")
    if any(calls.features["kind"].isin(POOLED_KINDS).any() for calls in sets):
        sentences.append(_POOLING)
    if any(calls.missing.any() for calls in sets):
        sentences.append("Each missing call was filled with that of the nearest called relative.")
    for sentence in dict.fromkeys(text for chapter in chapters for text in chapter.methods):
        # Name the traits only if some other run of the same analyses lacks this sentence.
        sharing = [chapter for chapter in chapters if sentence in chapter.methods]
        analyses = {chapter.run.kind for chapter in sharing}
        subjects = _subjects(sharing)
        if len(subjects) < len(_subjects([c for c in chapters if c.run.kind in analyses])):
            sentence = f"For {', '.join(subjects)}, {sentence[0].lower()}{sentence[1:]}"
        sentences.append(sentence)
    return " ".join(sentences)


def _subjects(chapters: Sequence[Chapter]) -> list[str]:
    """Return the chapters' traits, each once. A chapter with no trait gives its title."""
    subjects = (c.run.trait or c.title[0].lower() + c.title[1:] for c in chapters)
    return list(dict.fromkeys(subjects))


def references(text: str) -> list[str]:
    """Return the full references of the works that a text cites, in alphabetical order."""
    return sorted(reference for citation, reference in _REFERENCES.items() if citation in text)
