"""The files that `analyse` was given, and the options that say how to read them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phylomotif.api.load.common import Reading
from phylomotif.api.load.genomes import FamilyScheme
from phylomotif.compute.memo import digest
from phylomotif.cypher.store_tables import INFERRED, LINEAGES
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.samples import files_at, files_named
from phylomotif.study.resuming import checksum


@dataclass(frozen=True, kw_only=True)
class Files:
    """The arguments of `analyse` that decide what is loaded. `columns` are those of --trait."""

    inputs: Sequence[Path]
    samples: Path | None
    traits: Path
    tree: Path | None
    families: Path | None
    metadata: Path | None
    columns: Sequence[str]
    covariates: Sequence[str]
    organisms: Sequence[str] | None
    reading: Reading
    scheme: FamilyScheme | None
    identity: float | None
    trusted: bool

    @property
    def tree_file(self) -> Path | None:
        """The tree, unless the option names one of the two that need no file."""
        is_keyword = self.tree and str(self.tree) in (INFERRED, LINEAGES) and not self.tree.exists()
        return None if is_keyword else self.tree

    @property
    def tree_name(self) -> str:
        return self.tree.name if self.tree else LINEAGES

    def check(self, out: Path) -> None:
        """Refuse a path that is missing, or into which the results would be written."""
        if not (self.inputs or self.samples):
            raise PhylomotifError(
                "Name the genomes or a matrix of families by genomes, or list the files of each "
                "organism with --samples."
            )
        for path in self._paths:
            if not (path.is_file() or (path.is_dir() and path in self.inputs)):
                problem = "is not a plain file" if path.exists() else "does not exist"
                raise PhylomotifError(f"{path} {problem}. Check the path.")
            if out.resolve().is_relative_to(path.resolve()):
                raise PhylomotifError(f"--out {out} lies in the input {path}. Choose another.")

    def gene_files(self) -> list[Path]:
        """Every file that the inputs, or the sheet of samples, may give gene content from."""
        paths = files_at(self.inputs)
        if self.samples:
            sources = self.reading.sources(self.inputs)
            paths += files_named(self.reading.source(self.samples), sources)
        return list(dict.fromkeys(paths))

    def checksum_of_genes(self) -> str:
        """A hash of all that decides the gene content, with the paths that may name genomes."""
        paths = [*self._tables_of_genes, *self.gene_files()]
        options = repr((self.reading, self.organisms, self.scheme, self.identity))
        return digest(options, [str(path.absolute()) for path in paths], checksum(paths))

    def without_folders(self, messages: Sequence[str], out: Path) -> list[str]:
        """Messages fit for a report that others will read, with no folder above the files."""
        folders = {path.parent for path in (*self._paths, out)}
        if self.samples and (listed := [path.absolute().parent for path in self.gene_files()]):
            folders.add(Path(os.path.commonpath(listed)))
        longest_first = sorted((f"{folder}{os.sep}" for folder in folders), key=len, reverse=True)
        prefix = re.compile(rf"(?<![\w./])(?:{'|'.join(map(re.escape, longest_first))})")
        return [prefix.sub("", message) for message in messages]

    @property
    def _paths(self) -> list[Path]:
        tables = filter(None, (self.traits, self.tree_file, self.metadata))
        return [*self.inputs, *tables, *self._tables_of_genes]

    @property
    def _tables_of_genes(self) -> list[Path]:
        return [Path(path) for path in (self.samples, self.families, self.reading.rename) if path]
