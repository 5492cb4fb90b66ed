"""The agent loses no frame to noise, and either understands a payload or says that it does not."""

import zlib
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from pqlab_agent import frames, messages

from . import values

mutate = values.mutate
CODE = [frames, messages]

_NEXT = b"the next"


def target(folder):
    payloads = [
        answer(**_example(answer)).model_dump_json() for answer in get_args(messages.Answer)
    ]
    seeds = [payload.encode() for payload in payloads]
    streams = [b"ESP-ROM:\r\n" + frames.encode(seed)[:20] + frames.encode(seed) for seed in seeds]
    return seeds + streams, _attempt


def _attempt(data):
    """Tries it as a stream, and then as a payload, since no mutation would keep a checksum."""
    stream = data + frames.encode(_NEXT)
    events = _decode(stream, len(stream))
    assert events[-1] == frames.Frame(_NEXT)
    assert _decode(stream, 1 + len(data) // 7) == events
    events += _decode(b"@pq%s*%08x\n" % (data, zlib.crc32(data)), len(stream))
    return any([_is_understood(event) for event in events])  # noqa: C419


def _decode(stream, step):
    decoder = frames.Decoder()
    pieces = (stream[at : at + step] for at in range(0, len(stream), step))
    return [event for piece in pieces for event in decoder.feed(piece)]


def _is_understood(event):
    try:
        said = messages.parse(event.payload) if isinstance(event, frames.Frame) else event
    except messages.ProtocolError:
        return False
    # What is worked out from an answer must not fail either.
    for name, member in vars(type(said)).items():
        if isinstance(member, property):
            getattr(said, name)
    return said is not event


def _example(kind):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return arguments[0]
    if origin in (Annotated, Union, UnionType):
        return _example(arguments[0])
    if origin is list:
        return [_example(arguments[0])]
    if origin is dict:
        return {"keygen": _example(arguments[1])}
    if issubclass(kind, BaseModel):
        return {name: _example(field.annotation) for name, field in kind.model_fields.items()}
    return {int: 160, str: "00ff", bool: True}[kind]
