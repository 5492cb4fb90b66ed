import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from pqlab_agent import frames, messages

BOOT_TEXT = b"ESP-ROM:esp32c3-api1-20210207\r\nrst:0x1 (POWERON),boot:0x8\r\n"
payloads = st.text(st.characters(min_codepoint=32, max_codepoint=126, exclude_characters="@")).map(
    str.encode
)


def decode(data, step=2**20):
    decoder = frames.Decoder()
    pieces = (data[at : at + step] for at in range(0, len(data), step))
    return [event for piece in pieces for event in decoder.feed(piece)]


def found(events):
    return [event.payload for event in events if isinstance(event, frames.Frame)]


@given(st.lists(st.tuples(st.binary(), payloads)), st.integers(1, 50))
def test_frames_are_found_among_any_noise_however_the_stream_is_cut(parts, step):
    stream = b"".join(noise + frames.encode(payload) for noise, payload in parts)
    assert found(decode(stream, step)) == [payload for _, payload in parts]


def test_no_flipped_bit_gives_a_frame_or_loses_the_next():
    frame = frames.encode(b'{"keygen":842701}')
    for bit in range(8 * len(frame)):
        flipped = (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame))
        assert found(decode(flipped + frames.encode(b"next"))) == [b"next"]


def test_a_reset_in_mid_frame_is_told_from_noise():
    cut, _, after = decode(frames.encode(b"a long answer")[:9] + BOOT_TEXT + frames.encode(b"up"))
    assert isinstance(cut, frames.Damaged)
    assert cut.shows_reset
    assert after == frames.Frame(b"up")
    (noisy,) = decode(frames.encode(b"answer").replace(b"w", b"\xff"))
    assert not noisy.shows_reset


def test_an_endless_line_is_let_go():
    events = decode(b"@pq" + bytes(3 * frames.MAX_PAYLOAD) + frames.encode(b"up"), 4096)
    assert max(len(event.data) for event in events[:-1]) <= frames.MAX_PAYLOAD + 4096
    assert found(events) == [b"up"]


@pytest.mark.parametrize("payload", [b"", b"[]", b'{"id":1,"type":"new"}', b'{"type":"done"}'])
def test_an_answer_of_another_protocol_is_an_error_that_says_so(payload):
    with pytest.raises(messages.ProtocolError, match="does not speak protocol 2"):
        messages.parse(payload)


@pytest.mark.parametrize(
    ("field", "value"), [("busy_ns", 10**400), ("busy_microwatts", 2**64), ("operations", 0)]
)
def test_a_number_that_no_board_can_send_is_refused_before_it_is_used(field, value):
    energy = dict.fromkeys(messages.Energy.model_fields, 2**64 - 1) | {"type": "energy"}
    assert messages.parse(json.dumps(energy).encode()).joules == 0
    with pytest.raises(messages.ProtocolError, match=field):
        messages.parse(json.dumps(energy | {field: value}).encode())


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [(messages.Identity, "clock_hz", 0), (messages.ChannelReport, "messages", [])],
)
def test_an_answer_has_a_clock_to_divide_by_and_a_message_to_report(kind, field, value):
    with pytest.raises(ValidationError) as refusal:
        kind.model_validate({field: value})
    assert (field,) in [error["loc"] for error in refusal.value.errors()]
