"""What a call of `analyse` is asked to load: its files, and the options for reading them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

from phylomotif.api.analyse.options import InputOptions
from phylomotif.api.load.options import Reading, VariantOptions
from phylomotif.api.load.sources import as_paths, as_source, as_sources
from phylomotif.api.load.variants import vcfs_in_sheet
from phylomotif.arguments import as_names
from phylomotif.compute.reuse import digest
from phylomotif.cypher.store_tables import INFERRED_TREE, LINEAGES_TREE
from phylomotif.errors import PhylomotifError, flag_of
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import names_genes, names_vcfs
from phylomotif.loaders.samples import expand_folders, files_listed_in_sheet
from phylomotif.loaders.variants.formats import VariantFormat, variant_files
from phylomotif.study.steps import files_checksum


@dataclass(frozen=True, kw_only=True)
class LoadRequest(InputOptions):
    """All the arguments of `analyse` that decide what is loaded. `analyse` describes them."""

    inputs: Sequence[Path]
    trait_file: Path
    covariates: Sequence[str]
    organisms: Sequence[str] | None
    reading: Reading

    @cached_property
    def trait_columns(self) -> tuple[str, ...]:
        """The columns that --trait names. If there are none, all traits are analysed."""
        return as_names(self.trait)

    @property
    def metadata_file(self) -> Path | None:
        """The path of the table of organisms, if one is given."""
        return None if self.metadata is None else Path(self.metadata)

    @property
    def tree_file(self) -> Path | None:
        """The path of the tree, or None if --tree is absent.

        It is None for "inferred" and "lineages" too, unless a file of that name exists.
        """
        if self.tree is None:
            return None
        path = Path(self.tree)
        return None if str(path) in (INFERRED_TREE, LINEAGES_TREE) and not path.exists() else path

    @property
    def tree_name(self) -> str:
        """The name by which the analyses choose the tree. A tree file is stored under its name."""
        return LINEAGES_TREE if self.tree is None else Path(self.tree).name

    @cached_property
    def vcf_organisms(self) -> dict[Source, str]:
        """The organism of each VCF file in the sample sheet."""
        if not (self.samples and names_vcfs(as_source(self.samples, self.reading))):
            return {}
        return vcfs_in_sheet(self.samples, as_sources(self.inputs, self.reading), self.reading)

    @cached_property
    def _variant_inputs(self) -> dict[Path, dict[VariantFormat, list[Source]]]:
        """The inputs that hold variants, each with its files by format."""
        sources, references = as_sources(self.inputs, self.reading), as_paths(self.reference)
        # Beside a sheet, a folder only says where the sheet's relative paths start.
        sources = [source for source in sources if not (self.samples and source.path.is_dir())]
        return {s.path: found for s in sources if (found := variant_files(s, references))}

    @cached_property
    def variant_files(self) -> dict[VariantFormat, list[Source]]:
        """The files of variants among the inputs and in the sample sheet, by format."""
        files: dict[VariantFormat, list[Source]] = {
            "vcf": list(self.vcf_organisms),
            "alleles": as_sources(self.alleles or (), self.reading),
            "copies": as_sources(self.copies or (), self.reading),
        }
        for found in self._variant_inputs.values():
            for format, sources in found.items():
                files[format] = list(dict.fromkeys([*files.get(format, ()), *sources]))
        return {format: sources for format, sources in files.items() if sources}

    def for_genes(self) -> "LoadRequest | None":
        """Return the request without its variants, or None if nothing else gives features."""
        if not self.variant_files:
            unused = [
                f.name
                for f in fields(VariantOptions)
                if f.name != "reference" and getattr(self, f.name) not in (f.default, [])
            ]
            if unused:
                raise PhylomotifError(
                    f"{flag_of(unused[0])} is for files of variants, and no input is one. Drop it."
                )
            return self
        inputs, samples = (
            [path for path in self.inputs if path not in self._variant_inputs],
            self.samples,
        )
        if (
            samples
            and self.vcf_organisms
            and not names_genes(
                as_source(samples, self.reading), as_sources(self.inputs, self.reading)
            )
        ):
            inputs, samples = [path for path in inputs if not path.is_dir()], None
        # The genomes' changes would be in the files of variants too, whose reference this is.
        genes = replace(self, inputs=inputs, samples=samples, reference=(), genes_only=True)
        return genes if inputs or samples else None

    def variant_checksum(self) -> str:
        """Return a hash of all the files and options that decide the variants."""
        paths = [source.path for sources in self.variant_files.values() for source in sources]
        paths += [*self._files_about_variants(), *self._tables_affecting_genes()]
        options = [self.reading, *(getattr(self, field.name) for field in fields(VariantOptions))]
        return digest(
            repr(options), [str(path.absolute()) for path in paths], files_checksum(paths)
        )

    def check_paths(self, out: Path) -> None:
        """Refuse an input that is missing, or an input folder that contains the folder `out`."""
        if not (self.inputs or self.samples or self.alleles or self.copies):
            raise PhylomotifError(
                "Name the genomes, a matrix of families by genomes, or variants, or list the files "
                "of each organism with --samples."
            )
        for path in self._all_paths():
            if not (path.is_file() or (path.is_dir() and path in self.inputs)):
                problem = "is not a plain file" if path.exists() else "does not exist"
                raise PhylomotifError(f"{path} {problem}. Check the path.")
            if out.resolve().is_relative_to(path.resolve()):
                raise PhylomotifError(f"--out {out} lies in the input {path}. Choose another.")

    def gene_files(self) -> list[Path]:
        """Return every file that may give gene content, among the inputs or in the sample sheet."""
        paths = expand_folders(self.inputs)
        if self.samples:
            sources = as_sources(self.inputs, self.reading)
            paths += files_listed_in_sheet(as_source(self.samples, self.reading), sources)
        return list(dict.fromkeys(paths))

    def gene_checksum(self) -> str:
        """Return a hash of all the files and options that decide the gene content.

        The paths count too, because an organism may be named after its file or folder.
        """
        paths = [*self._tables_affecting_genes(), *self.gene_files(), *as_paths(self.reference)]
        options = repr((self.reading, self.organisms, self.scheme, self.identity, self.genes_only))
        return digest(options, [str(path.absolute()) for path in paths], files_checksum(paths))

    def strip_folders(self, messages: Sequence[str], out: Path) -> list[str]:
        """Remove the user's folders from the paths in messages, since a report may be shared."""
        folders = {path.parent for path in (*self._all_paths(), out)}
        genes = self.for_genes() if self.samples else None
        listed = [
            *(genes.gene_files() if genes else ()),
            *(source.path for source in self.vcf_organisms),
        ]
        if parents := [path.absolute().parent for path in listed]:
            folders.add(Path(os.path.commonpath(parents)))
        longest_first = sorted((f"{folder}{os.sep}" for folder in folders), key=len, reverse=True)
        # The look-behind lets a folder match only at the start of a path.
        folder_prefix = re.compile(rf"(?<![\w./])(?:{'|'.join(map(re.escape, longest_first))})")
        return [folder_prefix.sub("", message) for message in messages]

    def _all_paths(self) -> list[Path]:
        """Return every path that the user gave to read, but not those within the sample sheet."""
        tables = filter(None, (self.trait_file, self.tree_file, self.metadata_file))
        return [
            *self.inputs,
            *tables,
            *self._tables_affecting_genes(),
            *self._files_about_variants(),
        ]

    def _files_about_variants(self) -> list[Path]:
        return [
            *as_paths(self.reference),
            *map(Path, filter(None, (self.mask, self.alleles, self.copies))),
        ]

    def _tables_affecting_genes(self) -> list[Path]:
        return [Path(path) for path in (self.samples, self.families, self.reading.rename) if path]
