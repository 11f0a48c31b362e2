"""The client and the main package, installed outside the checkout: each alone, and both together."""

import json
import os
import sys

import pytest

from checks.processes import TOOLS, copy_of_project, free_ports, listening, run
from tickler import __version__

UV = TOOLS / "uv/bin/uv"
KEY = "the-key"
PROGRAM = """
import tickler_client

session = tickler_client.Client.from_env().session()
signals = session.follow_signals()
session.create_task(reminder="Blink.", when="in 2 seconds", name="blink")
print(next(signals)["text"])
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_of_project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def wheels(project, tmp_path):
    """Each is made from its sdist, which shows that the sdist is whole."""
    for folder in (project, project / "client"):
        run(UV, "build", "--python", sys.executable, "--out-dir", tmp_path / "dist", cwd=folder)
    return [tmp_path / f"dist/tickler_{name}-{__version__}-py3-none-any.whl" for name in ("scheduler", "client")]


@pytest.fixture
def git_urls(project):
    own_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for command in ("init", "add .", "-c user.name=check -c user.email=check@example.com commit -m check"):
        run("git", *command.split(), cwd=project, env=own_settings)
    return [f"git+{project.as_uri()}", f"git+{project.as_uri()}#subdirectory=client"]


@pytest.mark.parametrize("source", ["wheels", "git_urls"])
def test_each_package_does_its_job_alone_and_beside_the_other(source, request, tmp_path):
    main, client = request.getfixturevalue(source)
    for name in ("main", "alone"):
        run(UV, "venv", "--seed", "--python", sys.executable, name, cwd=tmp_path)
    (port,) = free_ports(1)
    env = {"HOME": str(tmp_path), "PATH": os.defpath, "AWS_EC2_METADATA_DISABLED": "true"}
    env |= {"TICKLER_KEY": KEY, "TICKLER_URL": f"http://127.0.0.1:{port}"}

    def pip(environment, *arguments):
        return run(tmp_path / environment / "bin/pip", "--disable-pip-version-check", *arguments, cwd=tmp_path)

    def python(environment, program):
        return run(tmp_path / environment / "bin/python", "-c", program, cwd=tmp_path, env=env)

    def installed(environment):
        return {each["name"] for each in json.loads(pip(environment, "list", "--format=json"))}

    def tickler(*arguments):
        return run(tmp_path / "main/bin/tickler", *arguments, cwd=tmp_path, env=env)

    before = installed("alone")
    pip("alone", "install", "--no-compile", client)
    assert installed("alone") - before == {"tickler-client", "urllib3"}
    run(UV, "pip", "install", "--python", "main/bin/python", main, cwd=tmp_path)  # test_package.py uses pip for this
    assert "tickler-client" not in installed("main")
    assert len(list(tmp_path.glob("*/lib/*/site-packages/tickler_client/py.typed"))) == 2

    serve = [tmp_path / "main/bin/tickler", "serve", "--port", str(port)]
    with listening(*serve, port=port, log=tmp_path / "log", cwd=tmp_path, env=env):
        assert python("alone", PROGRAM) == "Blink.\n"
        assert "Blink." in tickler("inbox")

        pip("main", "install", "--no-compile", client)
        pip("main", "check")
        assert python("main", PROGRAM) == "Blink.\n"
        assert "Scheduled" in tickler("add", "daily at 9am", "--reminder", "Stretch.")
