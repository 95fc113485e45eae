"""Loading variants: VCF files, alignments, tables of alleles or copy numbers, and unitigs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated

import pandas as pd

from phylomotif.api.load import sources, study_contents
from phylomotif.api.load.options import (
    DEFAULT_READING,
    ExpandedStoreOptions,
    File,
    Files,
    Reading,
    VariantLoadOptions,
    VariantOptions,
)
from phylomotif.api.load.result import with_summary
from phylomotif.api.load.study_contents import StudyContents
from phylomotif.arguments import as_names
from phylomotif.cypher import reads
from phylomotif.cypher import variants as stored_variants
from phylomotif.cypher.loads import LoadCounts, refuse_changes
from phylomotif.data.assemblies import ASSEMBLY_SET
from phylomotif.data.variants import VariantSet
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.file_names import VCF_EXTENSIONS
from phylomotif.loaders.matrices.matrix import RowKind, StudyNames
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import read_sample_sheet
from phylomotif.loaders.variants.formats import VariantFormat, variant_files
from phylomotif.loaders.variants.read_variants import VariantReader
from phylomotif.notices import log
from phylomotif.options import Expanded, expand_options
from phylomotif.study.opening import Study, uses_server

FilesByFormat = Mapping[VariantFormat, Sequence[Source]]


@uses_server
@expand_options
def load_variants(
    study: Study,
    paths: Files = (),
    *,
    options: Annotated[VariantLoadOptions, Expanded()],
    variant_options: Annotated[VariantOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
    storing: ExpandedStoreOptions,
) -> pd.DataFrame:
    """Load variants, and pool the changes of each gene.

    `paths` are VCF or BCF files, a core alignment, a folder of gene or protein alignments, a table
    of allele numbers or of copy numbers, or unitigs. The files of each format become one set, which
    is called `name`, or else after the format. `replace` puts it in the place of a set of that
    name. `samples` is a sheet with the column ``organism`` and a column of VCF files.

    Returns
    -------
    A row for each `set`, `kind` and `consequence`, with the number of its `variants`.
    """
    study_contents.check_name(options.name)
    if options.name == ASSEMBLY_SET:
        raise PhylomotifError(
            f"The name {ASSEMBLY_SET!r} is that of called variants. Choose another."
        )
    contents = StudyContents.of(study)
    given = sources.as_sources(paths, reading)
    in_sheet = vcfs_in_sheet(options.samples, given, reading) if options.samples else {}
    if in_sheet:
        # Beside a sheet, a folder only says where the sheet's relative paths start.
        given = [source for source in given if not source.path.is_dir()]
    files = _sort_by_format(list(dict.fromkeys([*given, *in_sheet])), options, variant_options)
    if options.name and len(files) > 1:
        raise PhylomotifError("--name is for files of one format. Load each format by itself.")
    sets = read_variant_sets(
        files,
        variant_options,
        reading,
        organism_of_file=in_sheet,
        known_organisms=contents.organism_ids,
        rows=options.rows,
        name=options.name,
    )
    for variant_set in sets:
        contents.check_organisms(
            variant_set.organisms, f"the variants {variant_set.name!r}", storing.all_new
        )
    with study.db.locked():
        changed = changed_sets(study, sets)
        effect = "put these files in the place of all that the set was loaded from"
        refuse_changes("variants", changed, replace=storing.replace, effect=effect)
        stored = store_variant_sets(study, sets, replace=storing.replace)
    counts = Counter((s.name, v.kind, v.consequence or "") for s in sets for v in s.variants)
    rows = [(*key, count) for key, count in sorted(counts.items())]
    table = pd.DataFrame(rows, columns=["set", "kind", "consequence", "variants"])
    return with_summary(table, stored, "Sets of variants")


def _sort_by_format(
    given: Sequence[Source], options: VariantLoadOptions, variant_options: VariantOptions
) -> FilesByFormat:
    """Sort the given files and those of folders by format, and refuse any that has no variants."""
    if not given:
        raise PhylomotifError("No file is given. Name files or folders, or give --samples SHEET.")
    files = defaultdict[VariantFormat, list[Source]](list)
    references = sources.as_paths(variant_options.reference)
    for source in given:
        if not source.path.exists():
            raise PhylomotifError(f"{source} does not exist. Check the path.")
        if options.format and not source.path.is_dir():
            files[options.format].append(source)
        elif found := variant_files(source, references, holds_variants=True):
            for format, sources_found in found.items():
                files[format] += sources_found
        elif source.path.is_dir():
            raise PhylomotifError(f"{source} holds no VCF, BCF or FASTA file. Check the path.")
        else:
            raise PhylomotifError(
                f"Nothing shows what {source} holds. Say --format alleles if its numbers name "
                "alleles, or --format copies if they count copies. Gene content is for `load "
                "profiles` or `load genes`, and of snippy's files the VCF is needed."
            )
    return files


def vcfs_in_sheet(samples: File, inputs: Sequence[Source], reading: Reading) -> dict[Source, str]:
    """Return the organism of each VCF file that a sample sheet names."""
    source = sources.as_source(samples, reading)
    sheet = read_sample_sheet(source, inputs, only=VCF_EXTENSIONS)
    organisms: dict[Source, str] = {}
    for organism, path in sheet.entries:
        if (first := organisms.setdefault(source.with_path(path), organism)) != organism:
            raise PhylomotifError(f"{source} gives {path} to {first!r} and {organism!r}. Mend it.")
    if lacking := sorted(set(sheet.organisms) - set(organisms.values())):
        log.warning("%s has no VCF file for %s.", source, quoted(lacking))
    return organisms


def read_variant_sets(
    files: FilesByFormat,
    options: VariantOptions,
    reading: Reading,
    *,
    organism_of_file: Mapping[Source, str],
    known_organisms: Collection[str],
    rows: RowKind | None = None,
    name: str | None = None,
) -> list[VariantSet]:
    """Read and check variants without writing anything. `load_variants` and `analyse` do this."""
    first_residues = {}
    for text in as_names(options.first_residue):
        if not (match := re.fullmatch(r"(.+)=([1-9]\d{0,6})", text)):
            raise PhylomotifError(f"--first-residue is {text!r}. Write it like pbp1a=371.")
        first_residues[match[1]] = int(match[2])
    for flag, value, formats in (
        ("--first-residue", first_residues, {"alignment"}),
        ("--mask", options.mask, {"vcf", "alignment"}),
    ):
        if value and formats.isdisjoint(files):
            raise PhylomotifError(f"{flag} does not apply to these files. Drop it.")
    reader = VariantReader(
        known=StudyNames(set(known_organisms), set(), sources.read_renaming(reading)),
        references=sources.as_sources(options.reference, reading),
        mask=sources.as_source(options.mask, reading) if options.mask else None,
        genetic_code=options.genetic_code,
        missing_calls=options.missing_calls,
        mixed_calls=options.mixed_calls,
        kept_filters=as_names(options.keep_filter),
        first_residues=first_residues,
        rows=rows,
        organism_of_file=organism_of_file,
    )
    return [reader.read(format, found, name or format) for format, found in files.items()]


def changed_sets(study: Study, sets: Sequence[VariantSet]) -> list[str]:
    """Name the sets that the study holds from other files or options."""
    stored = stored_variants.stored_sets(study.db)
    return [
        s.name for s in sets if s.name in stored and stored[s.name].fingerprint != s.fingerprint
    ]


def store_variant_sets(study: Study, sets: Sequence[VariantSet], *, replace: bool) -> LoadCounts:
    """Store each set that is new, or with `replace` all, which also undoes edits made in Cypher."""
    with study.db.locked():
        stored = stored_variants.stored_sets(study.db)
        to_write = [s for s in sets if replace or s.name not in stored]
        for variant_set in to_write if reads.holds_data(study.db) else ():
            stored_variants.refuse_taken_ids(study.db, variant_set)
        for variant_set in to_write:
            stored_variants.store_variants(study.db, variant_set, study.threads)
            earlier = stored[variant_set.name].bit_of if variant_set.name in stored else {}
            if lost := sorted(earlier.keys() - set(variant_set.organisms)):
                notice = "The calls of %s organisms were removed, as the new files lack them: %s."
                log.warning(notice, f"{len(lost):,}", quoted(lost))
    replaced = sum(variant_set.name in stored for variant_set in to_write)
    written = Counter(variants=sum(len(variant_set.variants) for variant_set in to_write))
    return LoadCounts(len(to_write) - replaced, len(sets) - len(to_write), replaced, written)
