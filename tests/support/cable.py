"""A faulty USB cable: a pty of its own in front of an emulated board's."""

import json
import os
import select
import threading
import tty
from pathlib import Path

from pqlab_agent import frames

BOOT_TEXT = b"ESP-ROM:esp32c3-api1-20210207\r\nrst:0xf (BROWNOUT_RST),boot:0xc\r\n"


def framed(message):
    return frames.encode(json.dumps(message).encode())


def body(frame):
    return json.loads(frame[len(frames.START) : frame.rindex(b"*")])


class Cable:
    """Each frame passes through `to_board` or `from_board`, which a test may replace."""

    def __init__(self, board_port, path):
        self.path = Path(path)
        self.port = str(path)
        self.identity = {}  # overrides what the board says of itself
        self.requests = []
        self.mend()
        self._board = os.open(board_port, os.O_RDWR | os.O_NOCTTY)
        tty.setraw(self._board)
        self._thread = None
        self.plug()

    def mend(self):
        self.to_board = self.from_board = lambda frame: frame

    def spoil(self, kind, change, times=1):
        """Changes the next frames of one `op` or `type`."""
        left = [times]

        def spoiled(frame):
            message = body(frame)
            if kind not in (message.get("op"), message.get("type")) or left[0] <= 0:
                return frame
            left[0] -= 1
            return change(frame)

        self.to_board = self.from_board = spoiled

    def plug(self):
        near, far = os.openpty()
        tty.setraw(far)
        self.path.symlink_to(os.ttyname(far))
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._carry, args=[near, far], daemon=True)
        self._thread.start()

    def unplug(self):
        self.path.unlink(missing_ok=True)
        self._unplugged.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()
        return b""

    def close(self):
        self.unplug()
        os.close(self._board)

    def _carry(self, near, far):
        unread = {near: b"", self._board: b""}
        while not self._unplugged.is_set():
            for end in select.select(list(unread), [], [], 0.02)[0]:
                *lines, unread[end] = (unread[end] + os.read(end, 1 << 16)).split(b"\n")
                for line in (line + b"\n" for line in lines if line.startswith(frames.START)):
                    if end == near:
                        self.requests.append(body(line))
                        os.write(self._board, self.to_board(line))
                    else:
                        os.write(near, self.from_board(self._disguised(line)))
        os.close(near)
        os.close(far)

    def _disguised(self, frame):
        message = body(frame)
        return framed(message | self.identity) if message["type"] == "identity" else frame
