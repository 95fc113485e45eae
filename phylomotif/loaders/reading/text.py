"""Reading text files, plain or packed with gzip. Damage is reported with its file and line."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import unsupported_formats

#: The longest line that is read, in characters. The limit keeps a file without line ends from
#: filling the memory. It is a judgement, and lets a bacterial chromosome stand on one line.
MAX_LINE_LENGTH = 64 * 2**20
#: How many bytes are read at a time.
_BLOCK = 256 * 2**10
_GZIP_SIGNATURE = b"\x1f\x8b"


def line_error(path: Path, line: int, problem: str) -> PhylomotifError:
    """Return the error for a problem on one line of a file, for the caller to raise."""
    return PhylomotifError(f"{path}, line {line}: {problem}")


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file for reading bytes, through gzip if its first bytes show that it is packed."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_SIGNATURE else file
    except OSError as error:
        advice = "Check the path and its permissions."
        raise PhylomotifError(f"Cannot read {path}: {error.strerror or error}. {advice}") from error


def read_blocks(
    path: Path,
    *,
    encoding: str | None = None,
    require_line_end: bool = False,
    is_table: bool = True,
) -> Iterator[tuple[int, str]]:
    """Yield a file's text in blocks of complete lines, as (number of the first line, block).

    Every line of a block ends in a line feed, whichever line ends the file has. A file in one of
    the `unsupported_formats` is refused.

    Parameters
    ----------
    encoding
        The encoding, unless a byte-order mark names another. None means UTF-8.
    require_line_end
        Refuse a last line without a line end. In a program's output, that shows a truncated file.
    is_table
        Whether a table is expected. If so, files of sequences and NEXUS trees are refused too.
    """
    if encoding and not webencodings.lookup(encoding):
        advice = "Use a name such as utf-8, windows-1252 or shift_jis."
        raise PhylomotifError(f"{encoding!r} is not an encoding. {advice}")
    decoder = webencodings.IncrementalDecoder(encoding or "utf-8", errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    # `unfinished` holds the start of the line numbered `line`, whose end has not yet been read.
    line, unfinished, is_at_end = 1, io.StringIO(), False
    with open_unpacked(path) as file:
        while not is_at_end:
            try:
                data = file.read1(_BLOCK)
                is_at_end = not data
                if line == 1 and not unfinished.tell():
                    unsupported_formats.refuse_unsupported(path, data, is_table=is_table)
                text = newlines.decode(decoder.decode(data, is_at_end), is_at_end)
            except UnicodeDecodeError as error:
                bad_line = line + error.object.count(b"\n", 0, error.start)
                problem = f"the byte {error.object[error.start]:#x} is not {error.encoding} text."
                advice = "Save the file as UTF-8, or name its encoding"
                example = "Excel's plain CSV needs --encoding windows-1252"
                raise line_error(path, bad_line, f"{problem} {advice}: {example}.") from error
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                problem = f"the gzip data is damaged or cut short ({error}). Get it again."
                raise line_error(path, line, problem) from error
            if (zero_position := text.find("\0")) >= 0:
                zero_line = line + text.count("\n", 0, zero_position)
                problem = "a zero byte: the file is damaged, or is not text."
                raise line_error(path, zero_line, f"{problem} Save it again as UTF-8.")
            complete_length = text.rfind("\n") + 1
            if complete_length:
                yield line, unfinished.getvalue() + text[:complete_length]
                line += text.count("\n")
                unfinished = io.StringIO()
            unfinished.write(text[complete_length:])
            if unfinished.tell() > MAX_LINE_LENGTH:
                problem = f"over {MAX_LINE_LENGTH:,} characters long. Is this the right file?"
                raise line_error(path, line, problem)
    if unfinished.getvalue().strip():
        if require_line_end:
            problem = "the file ends in the middle of a line, so it was cut short."
            advice = "Get it again, or end the line if it is complete."
            raise line_error(path, line, f"{problem} {advice}")
        yield line, unfinished.getvalue() + "\n"


def read_lines(
    path: Path,
    *,
    encoding: str | None = None,
    require_line_end: bool = False,
    is_table: bool = True,
) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line end. See `read_blocks`."""
    for first_line, block in read_blocks(
        path, encoding=encoding, require_line_end=require_line_end, is_table=is_table
    ):
        yield from enumerate(block[:-1].split("\n"), first_line)
