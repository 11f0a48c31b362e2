"""A stand-in for systemctl and launchctl, by the name it is run under. It starts the command in the real unit file."""

import fcntl
import os
import plistlib
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

name, *arguments = sys.argv[1:]
state = Path(os.environ["MANAGER_STATE"])
verb = arguments[1] if name == "systemctl" else arguments[0]


def is_running():
    """The server inherits the lock, so it is free exactly when the server has ended."""
    with (state / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def stop():
    if is_running():
        os.kill(int((state / "pid").read_text()), signal.SIGTERM)
        with (state / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


def start(command):
    with (state / "lock").open("w") as lock, (state / "journal").open("a") as journal:
        fcntl.flock(lock, fcntl.LOCK_EX)
        environment = {"HOME": os.environ["HOME"], "PATH": os.defpath}
        streams = {"stdin": subprocess.DEVNULL, "stdout": journal, "stderr": journal}
        process = subprocess.Popen(command, env=environment, cwd="/", pass_fds=[lock.fileno()], **streams)
    (state / "pid").write_text(str(process.pid))


with (state / "calls").open("a") as calls:
    print(*arguments, file=calls)
if os.environ.get("MANAGER_ERROR"):
    sys.exit(os.environ["MANAGER_ERROR"])
if verb in ("restart", "disable", "bootout"):
    stop()
if verb == "restart":
    unit = Path(os.environ["XDG_CONFIG_HOME"], "systemd/user", arguments[2]).read_text()
    words = shlex.split(re.search("^ExecStart=(.*)", unit, re.MULTILINE)[1])
    start([re.sub(r"([%$])(.)", lambda found: found[1] if found[2] == found[1] else "?", word) for word in words])
if verb == "bootstrap":
    start(plistlib.loads(Path(arguments[2]).read_bytes())["ProgramArguments"])
if verb in ("is-active", "print"):
    if not is_running():
        sys.exit(3)
    print("active" if verb == "is-active" else f"{arguments[1]} = {{\n\tstate = running\n}}")
