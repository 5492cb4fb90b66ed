"""Telling a full disk, which is the machine's fault, from a case's."""

import errno
import tempfile

FULL = (errno.ENOSPC, errno.EDQUOT)
_ROOM_BYTES = 256 << 10


def check_room() -> None:
    """Raises OSError if the temporary folder cannot take a small file."""
    with tempfile.TemporaryFile() as file:
        file.write(bytes(_ROOM_BYTES))
