"""Runs an MCP server's command, with limits that the SDK lacks: `relay.py BYTES SECONDS COMMAND`.

It passes on at most BYTES of output, and ends the server and all its children after SECONDS, even if Tickler has died.
Its own standard error holds only the reason why the server ended, if that was a failure.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

ERROR_LINES = 5
LINE_BYTES = 100_000
POLL_SECONDS = 0.1
_PR_SET_CHILD_SUBREAPER = 36


def main(most_bytes: int, seconds: float, command: str) -> None:
    if sys.platform == "linux":  # orphans become our children, such as a browser that the server detached
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, lambda *_: stop(""))
    signal.setitimer(signal.ITIMER_REAL, seconds)
    server = subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    errors: deque[bytes] = deque(maxlen=ERROR_LINES)
    reader = threading.Thread(target=keep_last_lines, args=(server.stderr, errors), daemon=True)
    reader.start()
    size = 0
    while chunk := read_output(server):
        if (size := size + len(chunk)) > most_bytes:
            stop(f"its answer is over the limit of {most_bytes:,} bytes")
        try:
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            stop("")
    code = server.wait()
    reader.join(0.2)
    last_words = b"".join(errors).decode(errors="replace").strip()
    stop(f"it exited with code {code}{': ' if last_words else ''}{last_words}" if code else "")


def read_output(server: subprocess.Popen[bytes]) -> bytes:
    """Empty once the server has ended, even if a child of it still holds the pipe open."""
    assert server.stdout
    while True:
        has_ended = server.poll() is not None
        if select.select([server.stdout], [], [], 0 if has_ended else POLL_SECONDS)[0]:
            return os.read(server.stdout.fileno(), 65_536)
        if has_ended:
            return b""


def keep_last_lines(stream: IO[bytes], lines: deque[bytes]) -> None:
    while line := stream.readline(LINE_BYTES):
        lines.append(line)


def stop(reason: str) -> NoReturn:
    """The SDK starts this process as the leader of a new group, which the server's processes are in."""
    os.write(sys.stderr.fileno(), reason.encode())
    kill_descendants()
    os.killpg(os.getpid(), signal.SIGKILL)
    raise SystemExit(1)


def kill_descendants() -> None:
    """On Linux, also those that have left the group. The children of one that is killed become ours."""
    with suppress(OSError):
        while children := Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
            for child in map(int, children):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3])
