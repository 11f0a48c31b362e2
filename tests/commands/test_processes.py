import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tickler import limits
from tickler.engine.commands import Exit
from tickler.errors import Failure
from tickler_cli.local import processes as module
from tickler_cli.local.processes import Processes

LIMIT = timedelta(minutes=1)
linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has /proc, and lets a process adopt orphans"
)


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    os.mkfifo(tmp_path / "workspace/pipe")
    return tmp_path / "workspace"


@pytest.fixture
def restart(workspace, tmp_path):
    def make():
        return Processes(workspace, {"DEPLOY_TOKEN": "the user's own"}, tmp_path / "commands")

    yield make
    make().close()


@pytest.fixture
def processes(restart):
    return restart()


def run(processes, command, **variables):
    handle = processes.start("one", command, variables, LIMIT)
    processes.wait(30)
    return processes.look(handle)


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_a_command_runs_in_the_workspace_with_no_input(processes, workspace):
    ended = run(processes, r"pwd -P; cat; printf 'bad \377\n' >&2; exit 3")
    assert ended == Exit(3, f"{workspace.resolve()}\nbad \ufffd\n")
    processes.stop("one")
    assert processes.look("one") == ended


def test_a_look_waits_for_a_young_command_only(processes, workspace, monkeypatch):
    monkeypatch.setattr(module, "_YOUNG_SECONDS", 30)
    assert processes.look(processes.start("quick", "echo hi", {}, LIMIT)) == Exit(0, "hi\n")
    monkeypatch.setattr(module, "_YOUNG_SECONDS", 0.05)
    assert processes.look(processes.start("slow", "sleep 60", {}, LIMIT)) is None


def test_a_command_sees_nothing_of_the_service(processes, monkeypatch):
    for name in ("AWS_SECRET_ACCESS_KEY", "TICKLER_KEY", "TICKLER_MODEL_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "the service's")
    output = run(processes, "env", TICKLER_PREVIOUS_ERROR="$(x) \0").output
    assert "the service's" not in output
    assert "PYTHONPATH" not in output
    assert {"DEPLOY_TOKEN=the user's own", "TICKLER_PREVIOUS_ERROR=$(x) \ufffd"} <= set(output.splitlines())


def test_long_output_is_cut_and_never_stored_whole(processes, tmp_path):
    output = run(processes, "echo first; yes | head -c 30000000; echo last").output
    assert output.startswith("first\n")
    assert output.endswith("last\n")
    assert "bytes cut" in output
    assert len(output.encode()) <= limits.OUTPUT_BYTES
    assert sum(file.stat().st_size for file in (tmp_path / "commands/one").iterdir()) < 2 * limits.OUTPUT_BYTES


@linux_only
def test_a_gigabyte_of_output_is_never_held_in_memory(processes):
    command = "yes | head -c 1000000000; tr '\\0' ' ' < /proc/$PPID/cmdline; echo; grep VmHWM /proc/$PPID/status"
    *_, parent, peak = run(processes, command).output.splitlines()
    assert "supervisor" in parent
    assert int(peak.split()[1]) < 100_000  # kB


@pytest.mark.parametrize("escape", ["", pytest.param("setsid", marks=linux_only)])
def test_stop_kills_every_child(processes, workspace, escape):
    processes.start("one", f"trap '' TERM; ({escape} sh -c 'echo $$ > pipe; exec sleep 60' &); sleep 60", {}, LIMIT)
    child = int((workspace / "pipe").read_text())
    assert alive(child)
    processes.stop("one")
    assert not alive(child)
    with pytest.raises(Failure, match="stopped"):
        processes.look("one")


@pytest.mark.parametrize("escape", ["", pytest.param("setsid", marks=linux_only)])
def test_nothing_outlives_the_shell(processes, escape):
    ended = run(processes, f"{escape} sh -c 'echo $$ > pipe; exec sleep 60' & cat pipe")
    assert ended.code == 0
    assert not alive(int(ended.output))


def test_a_signal_is_reported_as_a_shell_would(processes):
    assert run(processes, "echo bye; kill 0") == Exit(128 + signal.SIGTERM, "bye\n")


def test_a_command_that_nobody_stops_ends_after_its_limit(processes, monkeypatch):
    monkeypatch.setattr(module, "_GRACE", timedelta())
    processes.start("one", "sleep 60", {}, timedelta(milliseconds=50))
    processes.wait(30)
    assert processes.look("one") == Exit(137, "")


def test_a_name_runs_once(processes, restart, workspace):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: run(processes, "echo ran >> log"), range(4)))
    processes.stop("one")
    run(restart(), "echo ran >> log")
    assert (workspace / "log").read_text() == "ran\n"


def test_commands_outlive_a_killed_server(restart, workspace, tmp_path):
    server = f"""
import os
from datetime import timedelta
from pathlib import Path
from tickler_cli.local.processes import Processes
processes = Processes(Path({str(workspace)!r}), {{}}, Path({str(tmp_path / "commands")!r}))
processes.start("ends", "cat pipe", {{}}, timedelta(minutes=1))
processes.start("hangs", "sleep 60", {{}}, timedelta(minutes=1))
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", server]).returncode == -signal.SIGKILL
    processes = restart()
    processes.start("ends", "echo again", {}, LIMIT)
    (workspace / "pipe").write_text("went on")
    processes.stop("hangs")
    processes.wait(30)
    assert processes.look("ends") == Exit(0, "went on")
    with pytest.raises(Failure, match="stopped"):
        processes.look("hangs")


def test_a_command_whose_supervisor_is_killed_dies_and_is_lost(processes, workspace):
    processes.start("one", "exec > pipe; echo $PPID; sleep 60; echo survived", {}, LIMIT)
    with (workspace / "pipe").open() as pipe:
        os.kill(int(pipe.readline()), signal.SIGKILL)
        assert pipe.read() == ""
    with pytest.raises(Failure, match="lost"):
        run(processes, "echo again")


def test_close_kills_what_runs(processes, workspace):
    processes.start("one", "echo $$ > pipe; sleep 60", {}, LIMIT)
    shell = int((workspace / "pipe").read_text())
    processes.close()
    assert not alive(shell)


def test_a_stop_before_the_start_does_nothing(processes):
    processes.stop("one")
    assert run(processes, "true") == Exit(0, "")


def test_what_cannot_run_names_its_cause(processes, workspace):
    with pytest.raises(Failure, match="NUL"):
        run(processes, "echo \0")
    workspace.rename(workspace.with_name("moved"))
    with pytest.raises(Failure, match="--workspace"):
        run(processes, "true")


def test_old_results_are_removed_once_stopped(processes, restart, tmp_path):
    for name in ("collected", "waiting"):
        processes.start(name, "true", {}, LIMIT)
    processes.wait(30)
    processes.stop("collected")
    for place in (tmp_path / "commands").iterdir():
        os.utime(place, (0, time.time() - 2 * 3600))
    restart()
    assert [place.name for place in (tmp_path / "commands").iterdir()] == ["waiting"]
