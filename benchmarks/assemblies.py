"""Time `analyse` on the gonococcal assemblies, with no tree, beside another installed version.

    python -m benchmarks.assemblies DATA_FOLDER PROGRAM [EARLIER_PROGRAM]

PROGRAM gets the reference, and also runs on every tenth genome. The earlier one gets no reference.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.from_files import workspace
from validation.assemblies import unpack_gonococci


def main() -> None:
    """Run each program once on 30 genomes, to compile its code, and then time it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("programs", type=Path, nargs="+")
    given = parser.parse_args()
    folder = given.data.resolve() / "variants/gonococcus-gisp"
    references = [part for path in folder.glob("reference.*") for part in ("--reference", path)]
    traits = pd.read_csv(folder / "traits.tsv", sep="\t", index_col=0)
    with tempfile.TemporaryDirectory() as name:
        files = sorted(unpack_gonococci(given.data, Path(name)).iterdir())
        for i, program in enumerate(given.programs):
            with workspace("gonococci", program, Path(name, f"compiled-{i}")) as opened:
                for step in (37, 1) if i else (37, 10, 1):
                    chosen, sheet = files[::step], opened.folder / f"traits-{step}.csv"
                    traits.loc[[path.stem for path in chosen]].to_csv(sheet)
                    options = "--traits", sheet, "--out", f"out-{step}", *(() if i else references)
                    label = f"analyse, {len(chosen):,} genomes" * (step < 37)
                    opened.run("analyse", *chosen, *options, label=label)


if __name__ == "__main__":
    main()
