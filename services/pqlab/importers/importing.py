"""Importing a file: its format is detected, all of it is read, and only then is anything stored."""

import re
from pathlib import PureWindowsPath

from sqlalchemy.exc import IntegrityError

from pqlab.errors import BadInputError
from pqlab.store.database import Database
from pqlab_spec.common import printable
from pqlab_spec.importing import MAX_BYTES, TOO_LARGE, Imported

from . import (
    assembly,
    go_bench,
    google_benchmark,
    liboqs,
    openssl,
    openssl_mr,
    own,
    own_csv,
    own_json,
    pqm4,
    storing,
)
from . import text as source
from .own import Export

__all__ = ["MAX_BYTES", "import_file", "read"]

_OWN = {module.NAME: module.read for module in (own_json, own_csv)}
_TOOLS = {
    module.NAME: module.read
    for module in (google_benchmark, liboqs, openssl_mr, openssl, pqm4, go_bench)
}
_MARKS: dict[str, re.Pattern[str]] = {
    module.NAME: module.MARK
    for module in (google_benchmark, own_json, own_csv, liboqs, openssl_mr, openssl, pqm4, go_bench)
}
# A format must show itself within this many characters.
_OPENING = 200_000
_UNKNOWN = (
    "this is none of the formats that pqlab reads: the output of liboqs's speed_kem or speed_sig, "
    "of `openssl speed` or of `go test -bench`, pqm4's CSV, Google Benchmark's JSON, or an export"
)


def import_file(
    database: Database, content: bytes, filename: str, testbed: str | None = None
) -> Imported:
    format, exports = read(content, filename, testbed)

    def store() -> Imported:
        with database.writing() as session:
            stored = [storing.store(session, export, format) for export in exports]
        return Imported(format=format, experiments=stored)

    try:
        return store()
    except IntegrityError:
        return store()  # the same file arrived twice at once, and is now found


def read(content: bytes, filename: str, testbed: str | None = None) -> tuple[str, list[Export]]:
    if len(content) > MAX_BYTES:
        raise BadInputError("", TOO_LARGE)
    if testbed is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", testbed):
        raise BadInputError("testbed", "must be up to 64 letters, digits, dots and dashes")
    text = source.decode(content)
    # Text that was copied from a web page keeps its columns with spaces that do not break.
    spaced = text.replace("\xa0", " ")
    format = _format(spaced)
    if format in _OWN:
        if testbed:
            raise BadInputError("testbed", "pqlab's own exports name their testbeds")
        exports = [Export(own.checked(e.results), e.sample_pages) for e in _OWN[format](text)]
    else:
        name = printable(PureWindowsPath(filename).name).strip()[:200] or "an unnamed file"
        exports = list(
            map(Export, assembly.assemble(_TOOLS[format](spaced), format, name, testbed))
        )
    if not exports:
        raise BadInputError(
            "", f"this looks like {format}, but holds no figure of a KEM or a signature"
        )
    return format, exports


def _format(text: str) -> str:
    if not text.strip():
        raise BadInputError("", "the file is empty")
    opening = text[:_OPENING]
    found = [name for name, mark in _MARKS.items() if mark.search(opening)]
    if not found:
        list(source.json_values(opening))  # JSON that stops before it shows what it is says so
        raise BadInputError("", _UNKNOWN)
    # Names and notes in JSON and in our CSV may quote any tool.
    if found[0] in (google_benchmark.NAME, *_OWN):
        return found[0]
    if len(found) > 1:
        raise BadInputError("", f"it mixes two formats, {found[0]} and {found[1]}; split it")
    return found[0]
