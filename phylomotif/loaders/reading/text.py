"""Reading text files, packed with gzip or not, with damage reported by file and line."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import unsupported_formats

LONGEST_LINE = 64 << 20
_BLOCK = 1 << 18


def fault(path: Path, line: int, problem: str) -> PhylomotifError:
    """The error for a problem on one line of a file."""
    return PhylomotifError(f"{path}, line {line}: {problem}")


@contextmanager
def unpacked(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file for its bytes, through gzip if it is packed."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except OSError as error:
        raise PhylomotifError(
            f"Cannot read {path}: {error.strerror or error}. Check the path and its permissions."
        ) from error


def blocks(
    path: Path, *, encoding: str | None = None, whole: bool = False, is_table: bool = True
) -> Iterator[tuple[int, str]]:
    """Yield runs of whole lines, each run with the number of its first line.

    Every line ends in a line feed. The encoding is the one that a byte-order mark names, or else
    `encoding`, or else UTF-8. `whole` refuses a last line with no end, which in a file that a
    program wrote means that the file was cut short. `is_table` refuses sequences and NEXUS.
    """
    if encoding and not webencodings.lookup(encoding):
        raise PhylomotifError(
            f"{encoding!r} is not an encoding. Use a name such as utf-8, windows-1252 or shift_jis."
        )
    decoder = webencodings.IncrementalDecoder(encoding or "utf-8", errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, rest, ended = 1, io.StringIO(), False
    with unpacked(path) as file:
        while not ended:
            try:
                ended = not (data := file.read1(_BLOCK))
                if line == 1 and not rest.tell():
                    unsupported_formats.refuse(path, data, is_table=is_table)
                text = newlines.decode(decoder.decode(data, ended), ended)
            except UnicodeDecodeError as error:
                raise fault(
                    path,
                    line + error.object.count(b"\n", 0, error.start),
                    f"the byte {error.object[error.start]:#x} is not {error.encoding} text. Save "
                    "the file as UTF-8, or name its encoding: Excel's plain CSV needs "
                    "--encoding windows-1252.",
                ) from error
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise fault(
                    path, line, f"the gzip data is damaged or cut short ({error}). Get it again."
                ) from error
            if (zero := text.find("\0")) >= 0:
                raise fault(
                    path,
                    line + text.count("\n", 0, zero),
                    "a zero byte: the file is damaged, or is not text. Save it again as UTF-8.",
                )
            if end := text.rfind("\n") + 1:
                yield line, rest.getvalue() + text[:end]
                line, rest = line + text.count("\n"), io.StringIO()
            rest.write(text[end:])
            if rest.tell() > LONGEST_LINE:
                raise fault(
                    path, line, f"over {LONGEST_LINE:,} characters long. Is this the right file?"
                )
    if rest.getvalue().strip():
        if whole:
            raise fault(
                path,
                line,
                "the file ends in the middle of a line, so it was cut short. Get it again, or "
                "end the line if it is complete.",
            )
        yield line, rest.getvalue() + "\n"


def lines(
    path: Path, *, encoding: str | None = None, whole: bool = False, is_table: bool = True
) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line end. Options as for `blocks`."""
    for first, block in blocks(path, encoding=encoding, whole=whole, is_table=is_table):
        yield from enumerate(block[:-1].split("\n"), first)
