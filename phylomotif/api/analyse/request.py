"""What a call of `analyse` is asked to load: its files, and the options for reading them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from phylomotif.api.analyse.options import InputOptions
from phylomotif.api.load.options import Reading
from phylomotif.api.load.sources import as_source, as_sources
from phylomotif.arguments import as_names
from phylomotif.compute.reuse import digest
from phylomotif.cypher.store_tables import INFERRED_TREE, LINEAGES_TREE
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.samples import expand_folders, files_listed_in_sheet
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

    def check_paths(self, out: Path) -> None:
        """Refuse an input that is missing, or an input folder that contains the folder `out`."""
        if not (self.inputs or self.samples):
            raise PhylomotifError(
                "Name the genomes or a matrix of families by genomes, or list the files of each "
                "organism with --samples."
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
        paths = [*self._tables_affecting_genes(), *self.gene_files()]
        options = repr((self.reading, self.organisms, self.scheme, self.identity))
        return digest(options, [str(path.absolute()) for path in paths], files_checksum(paths))

    def strip_folders(self, messages: Sequence[str], out: Path) -> list[str]:
        """Remove the user's folders from the paths in messages, since a report may be shared."""
        folders = {path.parent for path in (*self._all_paths(), out)}
        if self.samples and (parents := [path.absolute().parent for path in self.gene_files()]):
            folders.add(Path(os.path.commonpath(parents)))
        longest_first = sorted((f"{folder}{os.sep}" for folder in folders), key=len, reverse=True)
        # The look-behind lets a folder match only at the start of a path.
        folder_prefix = re.compile(rf"(?<![\w./])(?:{'|'.join(map(re.escape, longest_first))})")
        return [folder_prefix.sub("", message) for message in messages]

    def _all_paths(self) -> list[Path]:
        """Return every path that the user gave to read, but not those within the sample sheet."""
        tables = filter(None, (self.trait_file, self.tree_file, self.metadata_file))
        return [*self.inputs, *tables, *self._tables_affecting_genes()]

    def _tables_affecting_genes(self) -> list[Path]:
        return [Path(path) for path in (self.samples, self.families, self.reading.rename) if path]
