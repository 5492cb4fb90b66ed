"""Spelling does not matter: `mlkem768`, `ML_KEM_768` and `ml-kem-768` are one name."""

import re
from fnmatch import fnmatchcase


def fold(name: str) -> str:
    return re.sub(r"[\s_+./()-]", "", name).lower()


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def matches(glob: str, name: str) -> bool:
    return fnmatchcase(fold(name), fold(glob))
