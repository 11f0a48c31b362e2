"""`sam local` against the local stack's moto. Its arguments are sam's: `start-api`, or `invoke Api -e EVENT`.

The functions run in containers. What they queue is worked on by the local stack, whose data lasts until sam exits.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tickler.records.signal import Signal
from tickler_cli.local.moto_engine.aws_port import AwsPort
from tickler_cli.local.server import Options, local_server
from tickler_cli.local.stack import Stack
from tickler_cli.local.template import REGION

KEY = "sample-key"  # the one in events/


def main(arguments: list[str]) -> int:
    bridge = _bridge_address()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(TemporaryDirectory()))
        os.environ["XDG_STATE_HOME"] = str(folder)  # so that `tickler` does not take this for the user's own server
        options = Options(port=0, data=folder / "data", timezone="UTC", engine="moto")
        server = cleanup.enter_context(local_server(options, {"TICKLER_KEY": KEY}, _show))
        port, endpoint = _open_to_containers(server.stack, bridge)
        cleanup.callback(port.start().stop)
        variables = folder / "variables.json"
        variables.write_text(json.dumps({"Parameters": server.stack.environment | {"TICKLER_AWS_ENDPOINT": endpoint}}))
        environment = _without_aws_account()
        if failed := subprocess.call(["sam", "build"], env=environment):
            return failed
        print(f"The key is {KEY}. The same data is served at {server.address.url}.", flush=True)
        return subprocess.call(["sam", "local", *arguments, "--env-vars", variables], env=environment)


def _bridge_address() -> str:
    command = ["docker", "network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Gateway}}"]
    asked = shutil.which("docker") and subprocess.run(command, capture_output=True, text=True)
    if not asked or asked.returncode:
        sys.exit("sam local needs a running Docker. Without one, `make run` runs the same handlers.")
    return asked.stdout.strip()


def _open_to_containers(stack: Stack, bridge: str) -> tuple[AwsPort, str]:
    """Listen on the address that containers have for this machine. sam cannot put them on the host's network."""
    with suppress(OSError):
        if bridge:  # an empty address would mean every interface
            port = AwsPort(0, stack, bridge)
            return port, port.url
    # Docker Desktop's bridge is inside a virtual machine, which has a name for our loopback.
    port = AwsPort(0, stack)
    return port, f"http://host.docker.internal:{port.port}"


def _without_aws_account() -> dict[str, str]:
    """sam hands its own credentials to the containers."""
    return {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | {
        "AWS_ACCESS_KEY_ID": "local",
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_DEFAULT_REGION": REGION,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def _show(signal: Signal) -> None:
    print(f"{signal.kind}: {signal.text!r}", flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        sys.exit(main(sys.argv[1:] or ["start-api"]))
