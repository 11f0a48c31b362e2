"""Each sample event, given to its built function under the emulator that `sam local` runs in its containers."""

import json
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import urllib3

from checks.deploy.built import folders_of
from checks.processes import NO_ACCOUNT, TOOLS, free_ports, listening
from tests.deployed.samples import SCENES, play
from tests.harness import World
from tests.model_server import ModelServer
from tests.receiver import Receiver
from tickler_cli.local.moto_engine.aws_port import AwsPort

RUNTIME = TOOLS / "awslambdaric"
PACKAGES = "lib/python3.13/site-packages"
MODELS = ["openai:test", "anthropic:test", "bedrock:global.anthropic.claude-sonnet-5-5"]


@pytest.fixture
def emulating(native, architecture, tmp_path):
    @contextmanager
    def emulator(function, variables):
        """Gives the address at which to invoke it."""
        port, runtime_port = free_ports(2)
        code, *layers = folders_of(function.name, native)
        lambdas = {
            "AWS_REGION": "us-east-1",
            "AWS_LAMBDA_FUNCTION_TIMEOUT": str(function.timeout),
            "LAMBDA_TASK_ROOT": str(code),
            "PYTHONPATH": ":".join(map(str, [code, *reversed(layers), RUNTIME / PACKAGES])),
            "PYTHONDONTWRITEBYTECODE": "1",  # Lambda's folders are read-only
            "PYTHONTZPATH": "",  # so that zones come from the layer, not from this machine
        }
        # Without both addresses it listens on every interface. With -S, Python has no site-packages.
        command = [
            TOOLS / "sam" / PACKAGES / f"samcli/local/rapid/aws-lambda-rie-{architecture}",
            *("--runtime-interface-emulator-address", f"127.0.0.1:{port}"),
            *("--runtime-api-address", f"127.0.0.1:{runtime_port}"),
            *(RUNTIME / "bin/python", "-S", "-m", "awslambdaric", function.handler),
        ]
        with listening(*command, port=port, log=tmp_path / "log", cwd=code, env=NO_ACCOUNT | lambdas | variables):
            yield f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations"

    return emulator


@pytest.mark.parametrize(
    ("name", "model_name"),
    [(name, model) for name in SCENES for model in (MODELS if name == "runner-prompt" else ["none"])],
)
def test_a_built_function_answers_its_sample(name, model_name, emulating):
    with ExitStack() as cleanup:
        model, receiver = cleanup.enter_context(ModelServer()), cleanup.enter_context(Receiver())
        world = World(
            (datetime.now(UTC) - timedelta(minutes=10)).isoformat(timespec="seconds"),
            parameters={"Model": model_name, "ModelUrl": model.url},
            variables={"TICKLER_ALLOW_PRIVATE_HOSTS": "true"},
            engine="moto",
        )
        cleanup.callback(world.stack.close)
        aws = AwsPort(0, world.stack).start()
        cleanup.callback(aws.stop)

        def invoke(function, event):
            variables = world.stack.environment | {"TICKLER_AWS_ENDPOINT": aws.url}
            with emulating(world.stack.functions[function], variables) as address:
                answer = json.loads(urllib3.request("POST", address, json=event, timeout=300, retries=False).data)
            assert "errorType" not in answer, answer
            return answer

        play(name, world, model, receiver, invoke)
