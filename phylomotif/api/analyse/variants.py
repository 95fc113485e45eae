"""Reading and storing the variants among the inputs of `analyse`."""

from dataclasses import asdict, dataclass

from phylomotif.api.analyse.differences import Differences
from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.load.sources import as_source
from phylomotif.api.load.variants import changed_sets, read_variant_sets, store_variant_sets
from phylomotif.data.variants import VariantSet
from phylomotif.loaders.reading.table import read_table
from phylomotif.notices import collecting_warnings, log, repeat_warnings, silencing_notices
from phylomotif.study.opening import Study
from phylomotif.study.steps import step_cache


@dataclass(frozen=True)
class VariantSummary:
    """What a repeated call needs to know of the variants. It is cached as JSON.

    `organisms` has the ids of those in any set, and `warnings` those that reading gave.
    """

    set_names: list[str]
    organisms: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class VariantContent:
    """The variants of the files. `sets` is empty if there are none, or the study has them already.

    `checksum` is a hash of the files and options that gave them.
    """

    summary: VariantSummary
    sets: list[VariantSet]
    checksum: str

    def differences(self, study: Study) -> Differences:
        """Name the sets that the study holds from other files or options."""
        changed = changed_sets(study, self.sets) if self.sets and not study.is_new else []
        return Differences("the variants", conflicting=changed)

    def store(self, study: Study, *, replace: bool) -> None:
        """Write the sets that the study lacks, or with `replace` all that were read."""
        if self.sets:
            log.info("Sets of variants: %s.", store_variant_sets(study, self.sets, replace=replace))

    def mark_as_loaded(self, study: Study, *, equals_fresh_load: bool) -> None:
        """Cache the summary, as `GeneContent.mark_as_loaded` does."""
        if self.summary.set_names:
            key = ["variants", self.checksum, equals_fresh_load]
            step_cache(study, "content").put_json(key, asdict(self.summary))


def read_variant_content(study: Study, request: LoadRequest) -> VariantContent:
    """Read the variants, unless the study is known to hold them already."""
    if not request.variant_files:
        return VariantContent(VariantSummary([], [], []), [], "")
    checksum = request.variant_checksum()
    for equals_fresh_load in [] if study.is_new else [True] if request.replace else [True, False]:
        if cached := step_cache(study, "content").get_json(
            ["variants", checksum, equals_fresh_load]
        ):
            log.info("The variants are loaded already.")
            repeat_warnings(cached["warnings"])
            return VariantContent(VariantSummary(**cached), [], checksum)
    # The cells of the trait sheet tell which side of a table has the organisms.
    with silencing_notices():
        sheet = read_table(as_source(request.trait_file, request.reading))
        cells = {cell for _, row in sheet.rows for cell in row}
    with collecting_warnings() as warnings:
        sets = read_variant_sets(
            request.variant_files,
            request,
            request.reading,
            organism_of_file=request.vcf_organisms,
            known_organisms=cells,
        )
    organisms = list(dict.fromkeys(name for found in sets for name in found.organisms))
    return VariantContent(
        VariantSummary([s.name for s in sets], organisms, warnings), sets, checksum
    )
