"""Deciding which organisms the samples of VCF files are."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.vcf_file import VcfFile
from phylomotif.notices import log

#: bcftools names a sample after the path of its alignment, if that has no read group.
_ALIGNMENT_FILE = re.compile(r"(?i)([._](sorted|sort|dedup|markdup|rmdup))*\.(bam|cram|sam)$")
_VCF_ENDING = re.compile(r"(?i)(\.g)?\.[vb]cf(\.b?gz)?$")


def organisms_of_vcfs(
    files: Sequence[VcfFile], stated: Mapping[Source, str]
) -> list[tuple[str, ...]]:
    """Return the organisms of each file's samples.

    A file of one sample belongs to the organism that a sheet has `stated`. Otherwise the sample
    keeps its name, unless such files repeat a name or have none. They are then all named after
    themselves, or after their folders if they have one name, as snippy's do.
    """
    names = {file.source: _sample_names(file.samples) for file in files}
    for source, organism in stated.items():
        if len(names.get(source, ())) > 1:
            raise PhylomotifError(
                f"The sheet gives {source} to {organism!r}, but it has {len(names[source]):,} "
                "samples. Name it as an input, and not in the sheet."
            )
    names |= {source: (organism,) for source, organism in stated.items() if source in names}
    singles = [source for source in names if len(names[source]) < 2 and source not in stated]
    counts = Counter(names[source] for source in singles)
    # One repeated name among many is more likely a sample that was given twice, which is an error.
    if () in counts or (len(singles) > 1 and len(counts) == 1):
        from_paths = _names_from_paths([source.path.absolute() for source in singles])
        names |= {source: (name,) for source, name in zip(singles, from_paths, strict=True)}
        log.info(
            "The samples have no names of their own, so %s is called %r.", singles[0], from_paths[0]
        )
    return list(names.values())


def _sample_names(samples: Sequence[str]) -> tuple[str, ...]:
    """Reduce each path of an alignment to its sample's name, if those then still differ."""
    short = [
        _ALIGNMENT_FILE.sub("", PurePosixPath(name).name) if _ALIGNMENT_FILE.search(name) else name
        for name in samples
    ]
    return tuple(short if len(set(short)) == len(short) else samples)


def _names_from_paths(paths: Sequence[Path]) -> list[str]:
    """Return the files' names without endings, or else the nearest folders' names that differ."""
    names = [_VCF_ENDING.sub("", path.name) for path in paths]
    for depth in range(min(len(path.parents) for path in paths)):
        if len(set(names)) > 1 or len(paths) == 1:
            break
        names = [path.parents[depth].name for path in paths]
    return names
