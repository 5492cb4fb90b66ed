"""Mutations of text that keep its form, so that its values are reached."""

import re

# A key of JSON is matched too, or its closing quote would open a string.
_TOKEN = re.compile(rb'"[^"\n]*":?|\[\]|\{\}|[\w.+-]+')
_EXTREMES = [
    *b"0 -1 0.0 1e-320 1e18 1e308 1e999 4294967296 NaN Infinity 1,000 1.000,5".split(),
    *b'null true [] {} [[]] [0] [1e308,1e308] {"a":1} {"a":"b"} {"a":NaN}'.split(),
    *rb'"" "\u0020" "\u0000" "\ud800" "nan"'.split(),
    *(digit * length for digit in (b"9", b"0") for length in (19, 400, 5000)),
    *(each.encode() for each in ("", "²", "\u0663", "İ", "x" * 300, f'"{"x" * 300}"')),
]


def mutate(content, draw):
    values = [token for token in _TOKEN.finditer(content) if not token[0].endswith(b":")]
    if values and draw.random() < 0.8:
        old = draw.choice(values)
        new = draw.choice(_EXTREMES) if draw.random() < 0.7 else draw.choice(values)[0]
        return content[: old.start()] + new + content[old.end() :]
    lines = content.split(b"\n")
    at = draw.randrange(len(lines))
    lines[at : at + draw.randrange(2)] = draw.choices(lines, k=draw.randrange(2))
    return b"\n".join(lines)
