"""The methods paragraph of a report, and its references."""

from collections import defaultdict
from collections.abc import Sequence

from phylomotif.data.catalogue import Clustering
from phylomotif.outputs.chapters import Chapter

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


def paragraph(
    chapters: Sequence[Chapter], shape: tuple[int, int], clustering: Clustering | None
) -> str:
    """Each sentence of the chapters once. One that holds for only some traits names them."""
    sentences = []
    if clustering and clustering.caller:
        sentences.append(f"Genes were called with {clustering.caller} (Larralde 2022).")
    if clustering:
        sentences.append(
            f"Proteins were clustered into families with {clustering.program} (Steinegger and "
            f"Söding 2017) at {clustering.identity:g}% identity and {clustering.coverage:g}% "
            "coverage."
        )
    sentences.append(
        f"The presence of {shape[0]:,} gene families in {shape[1]:,} genomes was analysed with "
        f"phylomotif {', '.join(sorted({c.run.version for c in chapters}))}."
    )
    users = defaultdict[str, list[Chapter]](list)
    for chapter in chapters:
        for sentence in chapter.methods:
            users[sentence].append(chapter)
    for sentence, own in users.items():
        kinds, subjects = {c.run.kind for c in own}, dict.fromkeys(map(_subject, own))
        if subjects.keys() < {_subject(c) for c in chapters if c.run.kind in kinds}:
            sentence = f"For {', '.join(subjects)}, {sentence[0].lower()}{sentence[1:]}"
        sentences.append(sentence)
    return " ".join(sentences)


def _subject(chapter: Chapter) -> str:
    return chapter.run.trait or chapter.title.lower()


def references(text: str) -> list[str]:
    """The works that a text cites."""
    return [work for citation, work in _REFERENCES.items() if citation in text]
