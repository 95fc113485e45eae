"""Opening one VCF or BCF file with htslib, and reporting its damage by line."""

import gzip
import re
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from phylomotif.data.variants import check_size
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.text import MAX_LINE_LENGTH, open_unpacked

#: A VCF has this many columns before those of its samples.
_FIXED_COLUMNS = 9
_CONTIG_LINE = re.compile(r"(?m)^##contig=<ID=([^,>]+)(?:.*?,len(?:gth)?=(\d+))?")


class VcfFile:
    """A file whose columns have been checked. Iterating yields cyvcf2's records, once.

    Attributes
    ----------
    samples
        The names of its samples, which are none in a file of sites alone.
    header
        The text of its header, as htslib has understood it.
    record_count
        The number of its records, or None for BCF.
    """

    def __init__(self, source: Source) -> None:
        import cyvcf2

        self.source, self._index = source, 0
        self._lines = _record_lines(source)
        self.record_count = None if self._lines is None else len(self._lines)
        cyvcf2.cyvcf2.set_htslib_log_level(0)  # It would print to the terminal by itself.
        try:
            # An absolute path is never taken for a URL or for standard input.
            self._reader = cyvcf2.VCF(str(source.path.absolute()))
            self.samples: list[str] = list(self._reader.samples)
            self.header: str = self._reader.raw_header
        except Exception as error:  # cyvcf2 raises nothing more specific.
            problem = "htslib cannot read the header. Check it with `bcftools view -h`."
            raise source.line_error(1, problem) from error

    @property
    def contig_lengths(self) -> dict[str, int | None]:
        """The contigs that the header declares, with their lengths where it gives them."""
        return {name: int(n) if n else None for name, n in _CONTIG_LINE.findall(self.header)}

    def __iter__(self) -> Iterator[Any]:
        try:
            while self._index != self.record_count:  # Blank lines may follow the last record.
                try:
                    record = next(self._reader)
                except StopIteration:
                    return
                except Exception as error:
                    problem = "htslib cannot read the record, which is damaged or cut short."
                    raise self.error(f"{problem} `bcftools view` says why.") from error
                if record.CHROM.strip():  # htslib makes a record of a blank line.
                    yield record
                    self._index += 1
        finally:
            self._reader.close()

    def error(self, problem: str) -> PhylomotifError:
        """Return the error for a problem with the record that is being read."""
        if self._lines is None or self._index >= len(self._lines):
            return PhylomotifError(f"{self.source}, record {self._index + 1}: {problem}")
        return self.source.line_error(self._lines[self._index], problem)


def begins_like_vcf(source: Source) -> bool:
    """Tell whether a file begins as VCF or BCF does."""
    with suppress(EOFError, zlib.error, PhylomotifError), open_unpacked(source.path) as file:
        return file.read(20).lstrip(b"\xef\xbb\xbf").startswith((b"##fileformat=VCF", b"BCF\x02"))
    return False


def _record_lines(source: Source) -> "array[int] | None":
    """Return the line of each record, or None for BCF. Refuse rows of the wrong width.

    htslib does not count lines, and passes over surplus columns and a missing last line end.
    """
    lines, width, line = array("q"), 0, 0
    with open_unpacked(source.path) as file:
        try:
            while text := file.readline(MAX_LINE_LENGTH):
                line += 1
                if line == 1 and text.startswith(b"BCF\x02"):
                    return None
                if line == 1 and not text.startswith(b"##fileformat=VCF"):
                    problem = f"it begins with {text[:20]!r}, and not with ##fileformat=VCF."
                    raise source.line_error(1, f"{problem} Give the file as its program wrote it.")
                if not text.endswith(b"\n"):
                    advice = "Get it again, or end that line if it is whole."
                    raise source.line_error(line, f"the file is cut short in a line. {advice}")
                if not width:
                    width = _header_width(source, line, text)
                elif (columns := text.count(b"\t") + 1) == width:
                    lines.append(line)
                    check_size(source, len(lines), width - _FIXED_COLUMNS)
                elif text.strip():
                    problem = f"{columns:,} columns, where the header has {width:,}."
                    raise source.line_error(line, f"{problem} Mend the row, or get the file again.")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            problem = f"the gzip data is damaged or cut short ({error}). Get it again."
            raise source.line_error(line + 1, problem) from error
    if not width:
        raise source.line_error(max(line, 1), "no line begins with #CHROM. Get the file again.")
    return lines


def _header_width(source: Source, line: int, text: bytes) -> int:
    """Return the number of columns if this line names them, or 0 for an earlier header line."""
    if text.startswith(b"##") or not text.strip():
        return 0
    cells = text.rstrip(b"\r\n").split(b"\t")
    if cells[0] != b"#CHROM" or len(cells) < _FIXED_COLUMNS - 1:
        problem = "the columns #CHROM, POS, ID and so on must stand here, with tabs between."
        raise source.line_error(line, f"{problem} Give the file as its program wrote it.")
    seen = set()
    for name in cells[_FIXED_COLUMNS:]:
        if name in seen or not name.strip():
            problem = f"the sample {name.decode(errors='replace')!r} is empty or repeated."
            raise source.line_error(line, f"{problem} Rename it with `bcftools reheader`.")
        seen.add(name)
    return len(cells)
