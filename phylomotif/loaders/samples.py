"""Deciding which files belong to which organism, checking that decision, and showing it.

Every reader of genomes and of resistance reports names its organisms here. A sample sheet (see
`sample_sheet.py`) settles the question. Without one, an organism has the name that a report's rows
give it, or else its file's name, or its folder's name if the file has a tool's default name. Files
whose names differ only in words about their content, as ``iso1_contigs.fa`` and ``iso1.gff`` do,
belong to one organism. What remains of a name without those words, here ``iso1``, is its *sample*.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import file_names
from phylomotif.loaders.file_names import has_prefix, sample_name
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import SampleSheet, read_sample_sheet
from phylomotif.notices import log, silencing_notices

#: Every refusal about names ends with this advice.
USE_A_SHEET = "give --samples SHEET, a table with the column 'organism' and each organism's files"

#: An assembly's accession at NCBI. Its nine digits are the same in GenBank (GCA) and RefSeq (GCF).
ASSEMBLY_ACCESSION = re.compile(r"GC[AF]_(\d{9})\.\d+")
#: What browsers and file managers add to the name of a second copy of a file.
_COPY_SUFFIX = re.compile(r" \(\d\)$|( -)? copy( \d+)?$", re.IGNORECASE)
#: Hidden files, the lock files of Excel, and macOS's folder in a zip file have these prefixes.
_HIDDEN_PREFIXES = (".", "~$", "__MACOSX")
#: A notice shows the files of this many organisms, which is enough to see the pattern.
_MAX_SHOWN = 3
#: The rule for naming reports is learnt from at most this many of them, to bound the time.
_MAX_EXAMPLES = 100


class OrganismName(NamedTuple):
    """The organism of a file. `folder` is the folder that gave the name, if the file did not."""

    organism: str
    folder: PurePath | None = None


#: The organism of each file.
_Names = dict[Path, OrganismName]


def files_in(folder: Path, *, recursive: bool = False) -> list[Path]:
    """Return the files of a folder that are not hidden, sorted. `recursive` includes subfolders."""
    paths = sorted(folder.rglob("*") if recursive else folder.glob("*"))
    parts = {path: path.relative_to(folder).parts for path in paths if not path.is_dir()}
    return [path for path in parts if not any(p.startswith(_HIDDEN_PREFIXES) for p in parts[path])]


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """Return these paths, with each folder replaced by its files at any depth."""
    groups = (files_in(path, recursive=True) if path.is_dir() else [path] for path in paths)
    return [file for group in groups for file in group]


def files_listed_in_sheet(sheet: Source, inputs: Sequence[Source] = ()) -> list[Path]:
    """Return every file that a sample sheet names, including those in the folders that it names."""
    with silencing_notices():
        paths = [entry.path for entry in read_sample_sheet(sheet, inputs).entries]
    return list(dict.fromkeys(expand_folders(paths)))


def organisms_of_files(paths: Sequence[Path], supporting: Sequence[Path] = ()) -> _Names:
    """Return the organism of each file on disk, judging by the paths alone.

    An organism takes the whole name of its first file in `paths`, such as ``iso1_contigs``. But if
    the `paths` of any one organism differ in their words about content, all organisms take their
    samples' names, such as ``iso1``. The `supporting` files get organisms too, but their spellings
    are not followed.
    """
    absolute = {path: _absolute(path) for path in (*paths, *supporting)}
    names = _name_organisms(list(absolute.values()), {absolute[path] for path in paths})
    return {path: names[absolute[path]] for path in absolute}


def organisms_of_written_paths(paths: Iterable[str]) -> dict[str, str]:
    """Return the organism of each path that is written in a table. The files need not exist.

    The organism is "" if nothing in the path names one, as in ``contigs.fa``.
    """
    parsed = {text: PurePath(text.replace("\\", "/")) for text in paths}
    names = _name_organisms(list(parsed.values()), set(parsed.values()))
    return {text: names[path].organism for text, path in parsed.items()}


def distinct_organisms_of_paths(paths: Sequence[str]) -> list[str]:
    """Name the organisms of a table in which each path stands for a different organism.

    The names are those of `organisms_of_written_paths`. If one of these is empty or two are the
    same, the files' stems are used, and if those fail too, the whole paths.
    """
    usual_names = organisms_of_written_paths(paths)
    stems = [file_names.stem(PurePath(path)) for path in paths]
    for organisms in ([usual_names[path] for path in paths], stems):
        if "" not in organisms and len(set(organisms)) == len(set(paths)):
            return organisms
    return list(paths)


def _absolute(path: Path) -> PurePath:
    """Return the absolute path without following links, since the link's name is the one to use."""
    return PurePath(os.path.normpath(path.absolute()))


def _name_organisms(paths: list[PurePath], primary: set[PurePath]) -> dict[PurePath, OrganismName]:
    """Group files by sample, and name each group's organism after its `primary` files."""
    names = _nearest_names(paths, primary)
    folder_names = _names_from_sample_folders(names)
    # The folders' names always group the files. They also name the organisms only if some primary
    # file has had to take a folder's name.
    if any(names[path].folder for path in primary):
        names |= folder_names
    sample_of = {path: sample_name(name.organism) for path, name in (names | folder_names).items()}
    spellings: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        if path in primary:
            spellings[sample_of[path]].append(names[path].organism)
    # Tools such as Panaroo head their columns with whole file names. So the words about content
    # stay in the names, unless the primary files of some sample disagree about them.
    spellings_agree = all(
        len({name.removesuffix("_protein").removesuffix("_genomic") for name in group}) == 1
        for group in spellings.values()
    )
    whole_names = {sample: group[0] for sample, group in spellings.items() if spellings_agree}
    organisms = {path: whole_names.get(sample, sample) for path, sample in sample_of.items()}
    return {path: OrganismName(organisms[path], names[path].folder) for path in organisms}


def _nearest_names(paths: list[PurePath], primary: set[PurePath]) -> dict[PurePath, OrganismName]:
    """Return the part of each path that tells samples apart and is nearest to the file.

    The names tried are the file's stem, then the names of its folders going up, and last "". A
    tool's default name is passed over, and so is a name that all the `primary` files share.
    """
    stems = {path: file_names.stem(path) for path in paths}
    # Prokka's dated name is a default name, unless it tells apart several runs in one folder.
    prokka_runs = defaultdict(set)
    for path, stem in stems.items():
        if file_names.PROKKA_DEFAULT_NAME.fullmatch(stem):
            prokka_runs[path.parent].add(stem)
    candidates = {}
    for path, stem in stems.items():
        folders = file_names.sample_folders(path.parent)
        candidates[path] = [*(OrganismName(up.name, up) for up in folders), OrganismName("")]
        if prokka_runs.get(path.parent) != {stem} and not file_names.has_default_name(path):
            candidates[path].insert(0, OrganismName(stem))

    def drop_shared_name(files: Collection[PurePath]) -> bool:
        """Drop a first candidate that all these files share, and tell whether there was one.

        Such a name is the user's own default, as in ``iso1/draft.fa`` and ``iso2/draft.fa``. It is
        dropped for every path that has it, even one that is not among `files`.
        """
        shared = {sample_name(candidates[path][0].organism) for path in files}
        if len(shared) != 1 or "" in shared:
            return False
        # A digit suggests a sample. Two files called iso1.fa are more likely one sample twice than
        # two samples with a default name, so it takes three files to drop such a name.
        min_repeats = 3 if any(re.search(r"\d", name) for name in shared) else 2
        if max(Counter(path.name for path in files).values()) < min_repeats:
            return False
        for names in candidates.values():
            if sample_name(names[0].organism) in shared:
                del names[0]
        return True

    # The stems are tried by themselves first, since other files may be named for their folders.
    drop_shared_name([path for path in primary if candidates[path][0].folder is None])
    while drop_shared_name(primary):
        continue
    return {path: names[0] for path, names in candidates.items()}


def _names_from_sample_folders(names: dict[PurePath, OrganismName]) -> dict[PurePath, OrganismName]:
    """Return the folder's name for each file that is named after its folder.

    NCBI Datasets puts ``GCF_1.1_ASM1v1_genomic.fna`` and ``protein.faa`` in ``GCF_1.1``. The
    proteins have a default name and so take the folder's, and the assembly must take it too. The
    result is empty unless some folder mixes the two kinds of file in this way.
    """
    files_by_folder: dict[PurePath, list[PurePath]] = defaultdict(list)
    for path, name in names.items():
        if name.folder is None and (folders := file_names.sample_folders(path.parent)):
            files_by_folder[folders[0]].append(path)
    renamed: dict[PurePath, OrganismName] = {}
    for folder, paths in files_by_folder.items():
        sample, *others = {sample_name(names[path].organism) for path in paths}
        folder_name = sample_name(folder.name)
        if not others and (has_prefix(sample, folder_name) or has_prefix(folder_name, sample)):
            renamed |= dict.fromkeys(paths, OrganismName(folder.name, folder))
    folders_in_use = {name.folder for name in names.values()}
    return renamed if any(name.folder in folders_in_use for name in renamed.values()) else {}


class _NamingRule(NamedTuple):
    """Turns a report's name on disk into the name that its rows give, by replacing its ends.

    The rule that turns ``iso1_amr`` into ``S_iso1`` has the old suffix ``_amr`` and the new prefix
    ``S_``.
    """

    old_prefix: str
    old_suffix: str
    new_prefix: str
    new_suffix: str

    @classmethod
    def infer(cls, on_disk: str, in_rows: str) -> "_NamingRule | None":
        """Return the rule that keeps two names' common part, or None if they have none.

        The common part is one of the names, or else the longest start of the name in the rows. It
        must consist of whole words in both.
        """
        starts = [in_rows[: separator.start()] for separator in re.finditer(r"[._-]", in_rows)]
        for common in filter(None, (in_rows, on_disk, *reversed(starts))):
            words = re.compile(rf"(?<![^\W_]){re.escape(common)}(?![^\W_])")
            if words.search(on_disk) and words.search(in_rows):
                return cls(*words.split(on_disk, maxsplit=1), *words.split(in_rows, maxsplit=1))
        return None

    def apply(self, name: str) -> str | None:
        """Return the new name, or None if this name lacks the old prefix or the old suffix."""
        match = re.fullmatch(f"{re.escape(self.old_prefix)}(.+){re.escape(self.old_suffix)}", name)
        return f"{self.new_prefix}{match[1]}{self.new_suffix}" if match else None


def organisms_of_reports(stated: Mapping[Path, str]) -> dict[Path, str]:
    """Return the organism of each resistance report, where a report covers one genome.

    `stated` has the name that each report's rows give, or "" if they give none, as in a report
    without hits. Such a report is named by the rule that the others follow: if ``iso1_amr.tsv``
    states ``iso1``, then ``iso2_amr.tsv`` is ``iso2``. Failing that, a rule is sought for the names
    of the folders. If a report is still unnamed, all reports take their names on disk, provided
    that every stated name begins with its report's name on disk. Otherwise the reports are refused.
    """
    if all(stated.values()):
        return dict(stated)
    path_names = organisms_of_files(list(stated))
    on_disk = {path: name.organism for path, name in path_names.items()}
    examples = {path: name for path, name in stated.items() if name}
    if not examples:
        refuse_ambiguous_names(path_names)
        return on_disk
    # Another report of the same sample may state its name.
    stated_by_sample = {on_disk[path]: name for path, name in examples.items()}
    organisms = {path: stated[path] or stated_by_sample.get(on_disk[path], "") for path in stated}
    unnamed = [path for path in stated if on_disk[path] not in stated_by_sample]
    few_examples = list(examples)[:: 1 + len(examples) // _MAX_EXAMPLES]
    folder_names = {path: _absolute(path).parent.name for path in few_examples + unnamed}
    for old_names in (on_disk, folder_names):
        rules = _common_rules([(old_names[path], stated[path]) for path in few_examples])
        for path in unnamed:
            new_names = filter(None, (rule.apply(old_names[path]) for rule in rules))
            organisms[path] = organisms[path] or next(new_names, "")
    unnamed = [path for path in unnamed if not organisms[path]]
    if not unnamed:
        return organisms
    if all(has_prefix(name, on_disk[path]) for path, name in examples.items()):
        return on_disk
    path, name = next(iter(examples.items()))
    raise PhylomotifError(
        f"No row names the organism of {quoted(unnamed, 3)}, as in a report with no hit, and the "
        f"other files do not show how to name it: {path} is {name!r}. Name each file for its "
        f"organism, or {USE_A_SHEET}."
    )


def names_overlap(on_disk: str, in_rows: str) -> bool:
    """Tell whether one name contains the other, or `on_disk` has the first words of `in_rows`."""
    return _NamingRule.infer(on_disk, in_rows) is not None


def _common_rules(examples: Sequence[tuple[str, str]]) -> list[_NamingRule]:
    """Return the rules that these pairs of a name on disk and a name in the rows follow.

    The rules that remove the most come first. There are none unless together they explain more
    than half of the pairs.
    """
    counts = Counter(filter(None, (_NamingRule.infer(*pair) for pair in examples)))
    half = len(examples) / 2
    # A rule that adds digits, as in _ASM584v2, is particular to one genome. It is kept only if
    # several examples follow it, and they are more than half of all.
    numbered = {rule for rule in counts if re.search(r"\d", rule.new_prefix + rule.new_suffix)}
    rules = [rule for rule, n in counts.most_common() if rule not in numbered or n > max(1, half)]
    if sum(counts[rule] for rule in rules) <= half:
        return []
    return sorted(rules, key=lambda rule: -len(rule.old_prefix + rule.old_suffix))


def duplicate_organism_error(organism: str, first: object, second: object) -> PhylomotifError:
    """Return the error for two files that each claim to hold the whole of one organism."""
    return PhylomotifError(
        f"{first} and {second} are both {organism!r}. Keep one, or {USE_A_SHEET}. "
        "List only one of the two files there, or give them different organisms."
    )


def refuse_ambiguous_names(names: Mapping[Path, OrganismName]) -> None:
    """Refuse a file that has no organism, and two files that may be one genome or two."""
    # `named_by_folder` maps a folder to a file that took the folder's name for want of its own.
    # `main_files` maps a folder to a file in it whose organism has the folder's name.
    named_by_folder = {name.folder: path for path, name in names.items() if name.folder}
    main_files = {path.parent: path for path in names if names[path].organism == path.parent.name}
    advice = f"Name only the files that are wanted, or {USE_A_SHEET}."
    for path, (organism, _) in names.items():
        # An example is iso1/iso1.plasmids.fasta, beside iso1/iso1.fasta.
        may_be_part = organism != path.parent.name and has_prefix(organism, path.parent.name)
        if may_be_part and path.parent in main_files:
            problem = f"{path} may be part of the genome in {main_files[path.parent]}"
            raise PhylomotifError(f"{problem}, or another genome. {advice}")
        if not organism:
            problem = f"Neither {path} nor its folder is named for an organism."
            raise PhylomotifError(f"{problem} Rename it, or {USE_A_SHEET}.")
        for folder in _absolute(path).parents if named_by_folder else ():
            other = named_by_folder.get(folder)
            if other and names[other].organism != organism:
                raise PhylomotifError(
                    f"{other} has a tool's default name, so it is named for the folder "
                    f"{folder.name!r}, which also holds {path}. They may be one genome or two. "
                    f"{advice}"
                )


def refuse_repeated_genomes(organisms: Collection[str]) -> None:
    """Refuse organisms whose names show two versions of an NCBI assembly, or a copy of a file."""
    by_accession: dict[str, str] = {}
    for organism in organisms:
        original = _COPY_SUFFIX.sub("", organism)
        if original != organism and original in organisms:
            files = f"The file of {original!r}", f"its copy {organism!r}"
            raise duplicate_organism_error(original, *files)
        accession = ASSEMBLY_ACCESSION.match(organism)
        first = by_accession.setdefault(accession[1], organism) if accession else organism
        if first != organism:
            raise PhylomotifError(
                f"{first!r} and {organism!r} are one NCBI assembly, from both GenBank and RefSeq "
                "or in two versions, so that genome would count twice. Remove one, choose the "
                f"genomes with --organisms, or {USE_A_SHEET}."
            )


def refuse_shared_files(files: Mapping[str, Path]) -> None:
    """Refuse two organisms with the same file, as links or a slip in a sample sheet may cause."""
    by_file: dict[Path, str] = {}
    for organism, path in files.items():
        first = by_file.setdefault(path.resolve(), organism)
        if first != organism:
            raise PhylomotifError(
                f"{first!r} and {organism!r} both have the file {path.resolve()}, so that genome "
                f"would count twice. Remove one, or {USE_A_SHEET}, with a different file for each."
            )


def warn_of_sheet_gaps(
    sheet: SampleSheet, organisms_with_files: Iterable[str], inputs: Iterable[Path], file_kind: str
) -> None:
    """Warn of the sheet's organisms that have no file, and of the `inputs` that it does not list.

    `file_kind` says in the warning what was looked for, such as "report". Nothing is said if no
    organism has a file, because the caller then refuses the sheet.
    """
    organisms = set(organisms_with_files)
    if not organisms:
        return
    if missing := [organism for organism in sheet.organisms if organism not in organisms]:
        message = "%s: %d organisms have no %s, and are left out: %s."
        log.warning(message, sheet.source, len(missing), file_kind, quoted(missing))
    listed = {sheet.source.path.resolve(), *(entry.path.resolve() for entry in sheet.entries)}
    resolved = ((path, path.resolve()) for path in expand_folders(inputs))
    if unlisted := [path for path, real in resolved if listed.isdisjoint([real, *real.parents])]:
        message = "%d files are not in %s, and are not read: %s."
        log.warning(message, len(unlisted), sheet.source, quoted(unlisted))


def show_organism_files(
    files: Mapping[str, Sequence[object]], set_aside: Collection[object] = ()
) -> None:
    """Tell the user which files the first few organisms are read from.

    `files` has the files of each organism. `set_aside` has further files of the same genomes,
    which are not read.
    """
    if not files:
        return
    # If one table names all the organisms, no decision was made that the user should check.
    if len(files) == 1 or len({tuple(paths) for paths in files.values()}) > 1:
        shown = {name: " and ".join(map(str, files[name])) for name in list(files)[:_MAX_SHOWN]}
        examples = "; ".join(f"{organism!r} from {paths}" for organism, paths in shown.items())
        more = f"; and {len(files) - _MAX_SHOWN:,} more" if len(files) > _MAX_SHOWN else ""
        log.info("Organisms and their files: %s%s.", examples, more)
    if set_aside:
        message = "%s more files describe the same genomes, and are not read: %s."
        log.info(message, f"{len(set_aside):,}", quoted(set_aside, _MAX_SHOWN))
