"""Write the files of the tutorial on resistance: 400 SIMULATED isolates of E. coli.

    python examples/resistance.py

The genes are real, but who carries them is made up. Plasmids move between sequence types, and each
gene is sometimes lost from its plasmid.
"""

from pathlib import Path

import numpy as np
import pandas as pd

TYPES = {"A": (10, 167, 410), "B1": (58, 155, 162), "B2": (73, 95, 127, 131), "D": (38, 69, 405)}
PLASMIDS = (
    {
        "tet(A)": "tetracycline efflux MFS transporter Tet(A)",
        "dfrA17": "trimethoprim-resistant dihydrofolate reductase DfrA17",
        "aadA5": "aminoglycoside nucleotidyltransferase AadA5",
        "sul1": "sulfonamide-resistant dihydropteroate synthase Sul1",
    },
    {
        "tet(B)": "tetracycline efflux MFS transporter Tet(B)",
        "catA1": "chloramphenicol O-acetyltransferase CatA1",
    },
    {
        "blaTEM-1": "broad-spectrum class A beta-lactamase TEM-1",
        "aph(6)-Id": "aminoglycoside O-phosphotransferase APH(6)-Id",
        "sul2": "sulfonamide-resistant dihydropteroate synthase Sul2",
    },
    {
        "blaCTX-M-15": "extended-spectrum class A beta-lactamase CTX-M-15",
        "mph(A)": "macrolide 2'-phosphotransferase Mph(A)",
    },
)
CHROMOSOMAL = ("blaEC", "acrF", "mdtM", "emrD", "fdeC", "iss", "lpfA", "ybtP", "ybtQ", "sinH")

rng = np.random.default_rng(0)
Path("isolates").mkdir(exist_ok=True)
lineages = [
    (group, st, rng.uniform(0.05, 0.4, len(PLASMIDS)), rng.random(len(CHROMOSOMAL)) < 0.6)
    for group, types in TYPES.items()
    for st in types
]
rows = []
for number in range(1, 401):
    group, st, shares, markers = lineages[rng.integers(len(lineages))]
    genes = {gene: gene for gene, has in zip(CHROMOSOMAL, markers, strict=True) if has}
    for plasmid, share in zip(PLASMIDS, shares, strict=True):
        if rng.random() < share:
            genes |= {gene: name for gene, name in plasmid.items() if rng.random() < 0.8}
    report = pd.DataFrame({"Element symbol": list(genes), "Element name": list(genes.values())})
    report.to_csv(f"isolates/E{number:03}.tsv", sep="\t", index=False)
    pumps = ("tet(A)" in genes or "tet(B)" in genes) != (rng.random() < 0.02)
    cleaves = "blaTEM-1" in genes or "blaCTX-M-15" in genes
    mic = rng.choice(["16", ">16", ">16", ">16"] if cleaves else ["<=4", "<=4", "<=4", "8"])
    rows.append((f"E{number:03}", group, st, "R" if pumps else "S", mic))
columns = ["isolate", "phylogroup", "ST", "tetracycline", "ampicillin MIC"]
pd.DataFrame(rows, columns=columns).to_csv("isolates.csv", index=False)
