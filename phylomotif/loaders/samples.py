"""The one step that decides which files belong to which organism, checks that, and shows it.

A sample sheet settles the question. Without one, an organism has the name that a report's rows
give it, or else its file's name, or its folder's if the file has a tool's default name. Files
whose names differ only in words about their content belong to one organism.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import file_names
from phylomotif.loaders.file_names import extends, sample_part
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import SampleSheet, read_sample_sheet
from phylomotif.notices import log, silenced

#: The way out that every refusal about names offers.
USE_A_SHEET = "give --samples SHEET, a table with the column 'organism' and each organism's files"

ASSEMBLY_ACCESSION = re.compile(r"GC[AF]_(\d{9})\.\d+")
#: What browsers and file managers add to the name of a second file.
_COPY = re.compile(r" \(\d\)$|( -)? copy( \d+)?$", re.IGNORECASE)
_SHOWN = 3
_ENOUGH_EXAMPLES = 100


class Owner(NamedTuple):
    """The organism of a file, and the `folder` that gave its name if the file itself did not."""

    organism: str
    folder: PurePath | None = None


def files_in(folder: Path, *, deep: bool = False) -> list[Path]:
    """The files of a folder that are not hidden, in order of name."""
    found = sorted(folder.rglob("*") if deep else folder.glob("*"))
    hidden = (".", "~$", "__MACOSX")
    return [
        path
        for path in found
        if not path.is_dir()
        and not any(part.startswith(hidden) for part in path.relative_to(folder).parts)
    ]


def files_at(paths: Iterable[Path]) -> list[Path]:
    """These paths, with each folder replaced by its files at any depth."""
    return [
        file for path in paths for file in (files_in(path, deep=True) if path.is_dir() else [path])
    ]


def files_named(sheet: Source, inputs: Sequence[Source] = ()) -> list[Path]:
    """Every file that a sample sheet names, including the files of the folders that it names."""
    with silenced():
        paths = [entry.path for entry in read_sample_sheet(sheet, inputs).entries]
    return list(dict.fromkeys(files_at(paths)))


def by_path(paths: Sequence[Path], supporting: Sequence[Path] = ()) -> dict[Path, Owner]:
    """The organism of each file on disk.

    Of an organism's `paths`, the first has most say in its name. The `supporting` files join
    these organisms, and do not change their names.
    """
    absolute = {path: _absolute(path) for path in (*paths, *supporting)}
    owners = _owners(list(absolute.values()), {absolute[path] for path in paths})
    return {path: owners[whole] for path, whole in absolute.items()}


def _absolute(path: Path) -> PurePath:
    """The whole path, without following links, since a link's own name is the one to use."""
    return PurePath(os.path.normpath(path.absolute()))


def by_mention(paths: Iterable[str]) -> dict[str, str]:
    """The organism of each file that a table mentions. It is "" for a bare default name."""
    parsed = {path: PurePath(path.replace("\\", "/")) for path in paths}
    owners = _owners(list(parsed.values()), set(parsed.values()))
    return {path: owners[pure].organism for path, pure in parsed.items()}


def of_files(paths: Sequence[str]) -> list[str]:
    """The organisms of a table that has one file for each. Paths stay whole if names clash."""
    mentioned = by_mention(paths)
    stems = [file_names.stem(PurePath(path)) for path in paths]
    for organisms in ([mentioned[path] for path in paths], stems):
        if "" not in organisms and len(set(organisms)) == len(set(paths)):
            return organisms
    return list(paths)


def _owners(paths: Sequence[PurePath], leading: Collection[PurePath]) -> dict[PurePath, Owner]:
    named = _nearest_names(paths, leading)
    joined = _in_sample_folders(named)
    if any(named[path].folder for path in leading):
        named |= joined
    samples = {path: sample_part(joined.get(path, named[path]).organism) for path in paths}
    spellings: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        if path in leading:
            spellings[samples[path]].append(named[path].organism)
    # Whole names are kept where they agree, since tools such as Panaroo head columns with them.
    agree = all(
        len({name.removesuffix("_protein").removesuffix("_genomic") for name in names}) == 1
        for names in spellings.values()
    )
    whole = {sample: names[0] for sample, names in spellings.items() if agree}
    return {path: Owner(whole.get(s, s), named[path].folder) for path, s in samples.items()}


def _nearest_names(
    paths: Sequence[PurePath], leading: Collection[PurePath]
) -> dict[PurePath, Owner]:
    """The part of each path that is nearest to the file and tells samples apart."""
    stems = {path: file_names.stem(path) for path in paths}
    dated = {(path.parent, s) for path, s in stems.items() if file_names.DATED.fullmatch(s)}
    dates = Counter(folder for folder, _ in dated)
    choices = {}
    for path, stem in stems.items():
        is_only_run = (path.parent, stem) in dated and dates[path.parent] == 1
        own_name = [] if is_only_run or file_names.is_default(path) else [Owner(stem)]
        folders = [Owner(folder.name, folder) for folder in file_names.sample_folders(path)]
        choices[path] = [*own_name, *folders, Owner("")]

    def drop_shared_name(among: Sequence[PurePath]) -> bool:
        """Pass over a name that all these files have, as in iso1/draft.fa and iso2/draft.fa."""
        shared = {sample_part(choices[path][0].organism) for path in among}
        if len(shared) != 1 or "" in shared:
            return False
        # Two files called iso1.fa are more likely one sample twice than a default name.
        enough = 3 if re.search(r"\d", min(shared)) else 2
        if max(Counter(path.name for path in among).values()) < enough:
            return False
        for options in choices.values():
            if sample_part(options[0].organism) in shared:
                del options[0]
        return True

    drop_shared_name([path for path in leading if choices[path][0].folder is None])
    while drop_shared_name(list(leading)):
        continue
    return {path: options[0] for path, options in choices.items()}


def _in_sample_folders(named: Mapping[PurePath, Owner]) -> dict[PurePath, Owner]:
    """The files that are named after their sample's folder, beside files with default names.

    NCBI Datasets puts ``GCF_1.1_ASM1v1_genomic.fna`` and ``protein.faa`` in ``GCF_1.1``.
    """
    contents: dict[PurePath, list[PurePath]] = defaultdict(list)
    for path, owner in named.items():
        if owner.folder is None and (folders := file_names.sample_folders(path)):
            contents[folders[0]].append(path)
    joined: dict[PurePath, Owner] = {}
    for folder, paths in contents.items():
        sample, *others = {sample_part(named[path].organism) for path in paths}
        name = sample_part(folder.name)
        if not others and (extends(sample, name) or extends(name, sample)):
            joined |= dict.fromkeys(paths, Owner(folder.name, folder))
    with_defaults = {owner.folder for owner in named.values()}
    return joined if any(owner.folder in with_defaults for owner in joined.values()) else {}


class _Edit(NamedTuple):
    """How a report's name on disk is turned into the name that its rows give."""

    cut_start: str
    cut_end: str
    add_start: str
    add_end: str

    @classmethod
    def between(cls, on_disk: str, in_rows: str) -> "_Edit | None":
        starts = [in_rows[: mark.start()] for mark in re.finditer(r"[._-]", in_rows)]
        for common in filter(None, (in_rows, on_disk, *reversed(starts))):
            word = rf"(?<![^\W_]){re.escape(common)}(?![^\W_])"
            if re.search(word, on_disk) and re.search(word, in_rows):
                return cls(
                    *re.split(word, on_disk, maxsplit=1), *re.split(word, in_rows, maxsplit=1)
                )
        return None

    def apply(self, on_disk: str) -> str | None:
        kept = re.fullmatch(f"{re.escape(self.cut_start)}(.+){re.escape(self.cut_end)}", on_disk)
        return kept and f"{self.add_start}{kept[1]}{self.add_end}"


def of_reports(stated: Mapping[Path, str]) -> dict[Path, str]:
    """The organism of each report of one genome, given the name that its rows state, if any.

    A report that states none, as one without hits cannot, is named as the others are: if
    ``iso1_amr.tsv`` states ``iso1``, then ``iso2_amr.tsv`` is ``iso2``.
    """
    if all(stated.values()):
        return dict(stated)
    owners = by_path(list(stated))
    on_disk = {path: owner.organism for path, owner in owners.items()}
    examples = {path: name for path, name in stated.items() if name}
    if not examples:
        refuse_unclear(owners)
        return on_disk
    partners = {on_disk[path]: name for path, name in examples.items()}
    unnamed = [path for path in stated if on_disk[path] not in partners]
    found = {path: name or partners.get(on_disk[path], "") for path, name in stated.items()}
    some_examples = list(examples.items())[:: 1 + len(examples) // _ENOUGH_EXAMPLES]
    for name_of in (on_disk.__getitem__, lambda path: _absolute(path).parent.name):
        edits = _usual_edits([(name_of(path), name) for path, name in some_examples])
        for path in unnamed:
            results = filter(None, (edit.apply(name_of(path)) for edit in edits))
            found[path] = found[path] or next(results, "")
    if not (unnamed := [path for path in unnamed if not found[path]]):
        return found
    if all(extends(name, on_disk[path]) for path, name in examples.items()):
        return on_disk
    path, name = next(iter(examples.items()))
    raise PhylomotifError(
        f"No row names the organism of {some(unnamed, 3)}, as in a report with no hit, and the "
        f"other files do not show how to name it: {path} is {name!r}. Name each file for its "
        f"organism, or {USE_A_SHEET}."
    )


def are_related(on_disk: str, in_rows: str) -> bool:
    """Whether a file's name and the name in its rows have a word in common."""
    return _Edit.between(on_disk, in_rows) is not None


def _usual_edits(examples: Sequence[tuple[str, str]]) -> list[_Edit]:
    """The edits that these pairs of names follow, with those that cut most first."""
    counts = Counter(filter(None, (_Edit.between(*pair) for pair in examples)))
    # Added digits, as in _ASM584v2, are particular to one genome unless most examples have them.
    usual = [
        edit
        for edit, count in counts.most_common()
        if not re.search(r"\d", edit.add_start + edit.add_end) or count > max(1, len(examples) / 2)
    ]
    if 2 * sum(counts[edit] for edit in usual) <= len(examples):
        return []
    return sorted(usual, key=lambda edit: -len(edit.cut_start + edit.cut_end))


def twice(organism: str, first: object, second: object) -> PhylomotifError:
    """The error for two files that each give all of one organism."""
    return PhylomotifError(
        f"{first} and {second} are both {organism!r}. Keep one, or {USE_A_SHEET}. "
        "List only one of the two files there, or give them different organisms."
    )


def refuse_unclear(owners: Mapping[Path, Owner]) -> None:
    """Refuse a file that is named for a folder in which another organism's files lie too."""
    claimed = {owner.folder: path for path, owner in owners.items() if owner.folder}
    eponyms = {p.parent: p for p, owner in owners.items() if owner.organism == p.parent.name}
    for path, owner in owners.items():
        # Such as iso1/iso1.plasmids.fasta, beside iso1/iso1.fasta.
        is_part = owner.organism != path.parent.name and extends(owner.organism, path.parent.name)
        if is_part and path.parent in eponyms:
            raise PhylomotifError(
                f"{path} may be part of the genome in {eponyms[path.parent]}, or another genome. "
                f"Name only the files that are wanted, or {USE_A_SHEET}."
            )
        if not owner.organism:
            raise PhylomotifError(
                f"Neither {path} nor its folder is named for an organism. Rename it, or "
                f"{USE_A_SHEET}."
            )
        for folder in _absolute(path).parents if claimed else ():
            if folder in claimed and owners[claimed[folder]].organism != owner.organism:
                raise PhylomotifError(
                    f"{claimed[folder]} has a tool's default name, so it is named for the folder "
                    f"{folder.name!r}, which also holds {path}. They may be one genome or two. "
                    f"Name only the files that are wanted, or {USE_A_SHEET}."
                )


def refuse_repeated_genomes(organisms: Collection[str]) -> None:
    """Refuse organisms that are versions of one NCBI assembly, or a file and its copy."""
    seen: dict[str, str] = {}
    for organism in organisms:
        if (original := _COPY.sub("", organism)) != organism and original in organisms:
            raise twice(original, f"The file of {original!r}", f"its copy {organism!r}")
        accession = ASSEMBLY_ACCESSION.match(organism)
        if accession and (first := seen.setdefault(accession[1], organism)) != organism:
            raise PhylomotifError(
                f"{first!r} and {organism!r} are one NCBI assembly, from both GenBank and RefSeq "
                "or in two versions, so that genome would count twice. Remove one, choose the "
                f"genomes with --organisms, or {USE_A_SHEET}."
            )


def refuse_shared_files(files: Mapping[str, Path]) -> None:
    """Refuse organisms that have one file, as links or a slip in a sample sheet give them."""
    seen: dict[Path, str] = {}
    for organism, path in files.items():
        if (first := seen.setdefault(path.resolve(), organism)) != organism:
            raise PhylomotifError(
                f"{first!r} and {organism!r} both have the file {path.resolve()}, so that genome "
                f"would count twice. Remove one, or {USE_A_SHEET}, with a different file for each."
            )


def check_sheet(
    sheet: SampleSheet, found: Iterable[str], inputs: Iterable[Path], what: str
) -> None:
    """Say which organisms of a sheet were not `found`, and which of the `inputs` it leaves out."""
    if not (organisms := set(found)):
        return
    if lacking := [organism for organism in sheet.organisms if organism not in organisms]:
        log.warning(
            "%s: %d organisms have no %s, and are left out: %s.",
            *(sheet.source, len(lacking), what, some(lacking)),
        )
    listed = {entry.path.resolve() for entry in sheet.entries}
    listed.add(sheet.source.path.resolve())
    unlisted = [
        path
        for path in files_at(inputs)
        if listed.isdisjoint([path.resolve(), *path.resolve().parents])
    ]
    if unlisted:
        log.warning(
            "%d files are not in %s, and are not read: %s.",
            *(len(unlisted), sheet.source, some(unlisted)),
        )


def show(files: Mapping[str, Sequence[object]], set_aside: Collection[object] = ()) -> None:
    """Say which files give the first organisms, and which would only repeat their genomes."""
    if not files:
        return
    # One table that names all its organisms leaves nothing to show.
    if len(files) == 1 or len({tuple(paths) for paths in files.values()}) > 1:
        first = [
            f"{organism!r} from {' and '.join(map(str, files[organism]))}"
            for organism in list(files)[:_SHOWN]
        ]
        more = f"; and {len(files) - _SHOWN:,} more" if len(files) > _SHOWN else ""
        log.info("Organisms and their files: %s%s.", "; ".join(first), more)
    if set_aside:
        log.info(
            "%s more files describe the same genomes, and are not read: %s.",
            *(f"{len(set_aside):,}", some(set_aside, _SHOWN)),
        )
