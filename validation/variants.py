"""Whether variants give the known causes, agree with `bcftools csq`, and raise no false alarms.

The known causes are the genes in each folder's known.tsv. Those for tuberculosis are from WHO's
catalogue of 2021, and the others are model-labelled.
"""

import gzip
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import phylomotif as pm
from phylomotif.api.load.variants import store_variant_sets
from phylomotif.data.variants import VariantSet, as_set
from phylomotif.loaders.matrices.matrix import StudyNames
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.read_variants import VariantReader
from phylomotif.sequences.pooling import pools_of
from phylomotif.study.datasets import read_dataset
from phylomotif.study.selection import Selection
from validation import modules_calibration
from validation.error_rates import within_level
from validation.real_answers import Check
from validation.routes import has_route

SPECIES = ("tb-lineage4", "gonococcus-gisp")
DESIGNS = ("given tree", "no tree", "missing calls follow the trait")
#: In a poor batch, this share of the variants has no call in this share of the organisms.
SHARE_OF_VARIANTS_AFFECTED, SHARE_UNCALLED = 0.3, 0.6


@contextmanager
def temporary_study() -> Iterator[pm.Study]:
    with (
        tempfile.TemporaryDirectory() as folder,
        pm.Study(Path(folder) / "s", create=True) as study,
    ):
        try:
            yield study
        finally:
            pm.stop_server(study)


def references(folder: Path) -> list[Path]:
    return sorted(folder.glob("reference.*"))


def read_vcf(folder: Path, calls: Path | None = None) -> VariantSet:
    reader = VariantReader(
        known=StudyNames(set(), set(), Renaming()), references=list(map(Source, references(folder)))
    )
    return reader.read("vcf", [Source(calls or folder / "variants.vcf.gz")], "vcf")


def with_poor_batch(variants: VariantSet, in_batch: np.ndarray, seed: int) -> VariantSet:
    """Take calls away from the organisms of a batch, and pool the changes again."""
    rng, changes = np.random.default_rng(seed), []
    for variant in variants.variants:
        if not variant.members:
            is_affected = rng.random() < SHARE_OF_VARIANTS_AFFECTED
            lost = as_set(in_batch & (rng.random(len(in_batch)) < SHARE_UNCALLED * is_affected))
            carriers, missing = variant.carriers & ~lost, variant.missing | lost
            changes.append(replace(variant, carriers=carriers, missing=missing))
    return replace(variants, variants=changes + pools_of(changes, len(in_batch)))


def false_alarms(species: str, design: str, data: Path, traits: int, seed: int) -> Iterator[Check]:
    """Count the traits with no cause that get a significant feature or a route.

    A poor batch is a random third of the organisms, and 60% of each trait's labels copy it.
    """
    folder, rng = data / "variants" / species, np.random.default_rng(seed)
    variants = read_vcf(folder)
    in_batch = pd.Series(rng.random(len(variants.organisms)) < 1 / 3, variants.organisms)
    if has_batch := design == DESIGNS[2]:
        variants = with_poor_batch(variants, in_batch.to_numpy(), seed)
    with temporary_study() as study:
        store_variant_sets(study, [variants], replace=False)
        pm.load_tree(study, folder / "tree.nwk")
        dataset = read_dataset(
            study, Selection(needs_tree=True, needs_variants=True, whole_tree=True)
        )
    setting = modules_calibration.Setting(dataset, dataset.tree, (5, 150))
    if has_batch:
        completeness = in_batch[list(dataset.profiles.organisms)].to_numpy(float)
        setting = replace(setting, completeness=completeness)
    dataset = replace(dataset, tree=None) if design == "no tree" else dataset
    among, alarms = modules_calibration.candidates(dataset), 0
    for trial, trait in enumerate(modules_calibration.null_traits(setting, traits, seed)):
        p_value = modules_calibration.lowest_p(among, trait, trial)
        is_near = p_value <= modules_calibration.CLEARLY_NO_ALARM
        alarms += p_value <= 0.05 or (is_near and has_route(dataset, among, trait, trial))
    told = f"{alarms} of {traits} ({alarms / traits:.1%})"
    yield f"false alarms, {species}, {design}", told, within_level(alarms, traits)


def tuberculosis(data: Path) -> Iterator[Check]:
    """The first route lies in a known gene for most drugs, and few strong ones lie elsewhere."""
    folder = data / "variants/tb-lineage4"
    known = pd.read_csv(folder / "known.tsv", sep="\t").groupby("trait")["gene"].agg(set)
    with temporary_study() as study:
        pm.load_variants(study, folder / "variants.vcf.gz", reference=references(folder))
        pm.load_traits(study, folder / "traits.tsv")
        pm.load_tree(study, folder / "tree.nwk")
        for tree, needed in (("tree", 9), ("inferred", 8)):
            routes = pm.explain(study, all_traits=True, tree=tree)
            routes["is_known"] = [
                not known[trait].isdisjoint(loci.split(","))
                for trait, loci in zip(routes["trait"], routes["loci"], strict=True)
            ]
            first = routes.groupby("trait")["is_known"].first()
            elsewhere = routes["genes"][~routes["is_known"] & (routes["grade"] == "strong")]
            told = (
                f"first for {first.sum()} of {len(known)} drugs, {routes['is_known'].sum()} of "
                f"{len(routes)} routes; strong elsewhere: {elsewhere.tolist()}"
            )
            yield f"known genes, tree {tree}", told, first.sum() >= needed and len(elsewhere) <= 1


def agreement_with_bcftools(data: Path) -> Iterator[Check]:
    """Compare the changes of protein in each organism with those that `bcftools csq` gives it.

    Both read the rows whose REF is the reference's base, since bcftools stops at any other.
    """
    folder = data / "variants/tb-lineage4"
    with tempfile.TemporaryDirectory() as name:
        dna, genes, calls = (Path(name) / file for file in ("r.fna", "r.gff", "calls.bcf"))
        for path, packed in zip((dna, genes), references(folder), strict=True):
            path.write_bytes(gzip.decompress(packed.read_bytes()))
        _bcftools("norm", "-c", "x", "-f", dna, "-Ob", "-o", calls, folder / "variants.vcf.gz")
        table = _bcftools("csq", "-f", dna, "-g", genes, "-p", "a", "-Ot", calls)
        variants = read_vcf(folder, calls)
    ours = {
        (organism, variant.locus.id, variant.change)
        for variant in variants.variants
        if variant.consequence in ("missense", "stop_gained", "stop_lost", "start_lost")
        for j, organism in enumerate(variants.organisms)
        if variant.carriers >> j & 1
    }
    pattern = r"(?m)^CSQ\t(\S+)\t.*\t\S*?\|[^|]*\|([^|]*)\|protein_coding\|.\|(\d+)(\S)>\d+(\S)\|"
    theirs = {(o, gene, f"{old}{at}{new}") for o, gene, at, old, new in re.findall(pattern, table)}
    differences = Counter(
        ("first codon" if re.fullmatch(r"\D1\D", change) else f"unexplained: {gene} {change}")
        for _, gene, change in ours ^ theirs
    )
    told = f"{len(ours & theirs):,} agree; others: {dict(differences)}"
    yield "changes of protein beside bcftools csq", told, set(differences) <= {"first codon"}


def _bcftools(*arguments: object) -> str:
    command = ["bcftools", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
