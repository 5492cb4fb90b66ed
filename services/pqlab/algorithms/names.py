"""Spelling does not matter: `mlkem768`, `ML_KEM_768` and `ml-kem-768` are one name."""

import re
from fnmatch import fnmatchcase


def fold(name: str) -> str:
    # A curve keeps its plus: the pair X25519+ML-KEM-768 is not the group X25519MLKEM768.
    return re.sub(r"[\s_./()-]|(?<!25519)(?<!r1)\+", "", name.replace(" ", "").lower())


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def matches(glob: str, name: str) -> bool:
    return fnmatchcase(fold(name), fold(glob))
