"""Runs an MCP server's command, with limits that the SDK lacks: `relay.py BYTES SECONDS COMMAND`.

It passes on at most BYTES of output, and ends the server and all its children after SECONDS, even if Tickler has died.
Its own standard error holds only the reason why the server ended, if that was a failure.
"""

import os
import signal
import subprocess
import sys
import threading
from collections import deque
from typing import IO, NoReturn

ERROR_LINES = 5
LINE_BYTES = 100_000


def main(most_bytes: int, seconds: float, command: str) -> None:
    signal.signal(signal.SIGALRM, lambda *_: stop(""))
    signal.setitimer(signal.ITIMER_REAL, seconds)
    server = subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert server.stdout
    errors: deque[bytes] = deque(maxlen=ERROR_LINES)
    reader = threading.Thread(target=keep_last_lines, args=(server.stderr, errors), daemon=True)
    reader.start()
    size = 0
    while chunk := os.read(server.stdout.fileno(), 65_536):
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


def keep_last_lines(stream: IO[bytes], lines: deque[bytes]) -> None:
    while line := stream.readline(LINE_BYTES):
        lines.append(line)


def stop(reason: str) -> NoReturn:
    """The SDK starts this process as the leader of a new group, which the server's processes are in."""
    os.write(sys.stderr.fileno(), reason.encode())
    os.killpg(os.getpid(), signal.SIGKILL)
    raise SystemExit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3])
