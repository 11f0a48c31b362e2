"""`sam deploy` to ministack, which runs the built functions and fires real Scheduler entries and queue triggers."""

import json
import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import boto3
import pytest
import yaml
from botocore.config import Config

from checks.processes import ROOT, TOOLS, free_ports, listening, run, wait_for
from tests.harness import Answer, block
from tests.model_server import ModelServer
from tickler.aws.alarms import LEAD, NEAR
from tickler.engine.clock import real_time
from tickler.schedules import format_instant
from tickler_cli.local.gateway import api_event
from tickler_cli.local.template import Template
from tickler_sweeper.handler import OVERDUE

STACK = "tickler"
BUILT = ".aws-sam/build/template.yaml"
MODEL_KEY = "the-model-key"
# Any nearer and it would get no entry. The margin is for a slow request.
AHEAD = NEAR + timedelta(seconds=20)


@dataclass
class Deployment:
    endpoint: str
    key: str

    def client(self, service):
        return boto3.client(service, endpoint_url=self.endpoint, config=Config(read_timeout=120))

    def name_of(self, logical):
        found = self.client("cloudformation").describe_stack_resource(StackName=STACK, LogicalResourceId=logical)
        return found["StackResourceDetail"]["PhysicalResourceId"]

    def send(self, method, path, **body):
        """Straight to the function, since ministack makes no route for the HTTP API."""
        headers, data = {"authorization": f"Bearer {self.key}"}, json.dumps(body).encode() if body else b""
        event = json.dumps(api_event(method, f"/v1/sessions/main/{path}", headers, data))
        answer = json.load(self.client("lambda").invoke(FunctionName=self.name_of("Api"), Payload=event)["Payload"])
        assert "statusCode" in answer, answer
        return Answer(answer["statusCode"], answer["headers"], answer["body"]).ok

    def entries(self):
        return self.client("scheduler").list_schedules(GroupName=self.name_of("ScheduleGroup"))["Schedules"]


def adapt(built, template):
    """Work out for ministack what it cannot: Fn::Split in a condition, and a Number parameter as a number."""
    document = yaml.safe_load(built.read_text())
    for name, condition in template.source["Conditions"].items():
        if "!Split" in json.dumps(condition):
            document["Conditions"][name] = {"Fn::Equals": ["yes", "yes" if template.resolve(condition) else "no"]}
    for function in template.functions():
        if function.queue and function.queue.concurrency:
            source = document["Resources"][function.name]["Properties"]["Events"]["Queue"]["Properties"]
            source["ScalingConfig"]["MaximumConcurrency"] = function.queue.concurrency
    built.write_text(yaml.safe_dump(document, sort_keys=False))


def answers(given):
    """What docs/deploy.md says to type. An empty line takes the default."""
    stack, region, confirm, roles, rollback, no_authentication = "", "", "", "", "", "y"
    parameters = [given.get(name, "") for name in Template({}).source["Parameters"]]
    saving, go_ahead = ["", "", ""], "y"
    return "\n".join([stack, region, *parameters, confirm, roles, rollback, no_authentication, *saving, go_ahead, ""])


@pytest.fixture(scope="session")
def endpoint(tmp_path_factory):
    folder, (port,) = tmp_path_factory.mktemp("ministack"), free_ports(1)
    url = f"http://127.0.0.1:{port}"
    settings = {
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "LAMBDA_EXECUTOR": "local",
        "AWS_ENDPOINT_URL": url,  # its functions inherit this
        "DOCKER_HOST": f"unix://{folder}/none",  # given a Docker, it would clear away containers as it starts
        "S3_DATA_DIR": str(folder / "s3"),
        "STATE_DIR": str(folder / "state"),
        "TMPDIR": str(folder),
    }
    with listening(
        TOOLS / "ministack/bin/ministack", port=port, log=folder / "log", cwd=folder, env=os.environ | settings
    ):
        yield url


@pytest.fixture(scope="session")
def model():
    with ModelServer(default="It is deployed.") as server:
        yield server


@pytest.fixture(scope="session")
def deployment(sam, native, endpoint, model, tmp_path_factory):
    boto3.client("ssm", endpoint_url=endpoint).put_parameter(
        Name="/tickler/model-key", Value=MODEL_KEY, Type="SecureString"
    )
    given = {"Model": "openai:test", "ModelUrl": model.url, "ModelKeyParameter": "/tickler/model-key"}
    adapt(native / BUILT, Template(given))
    sam("deploy", "--guided", cwd=native, env={"AWS_ENDPOINT_URL": endpoint}, typed=answers(given))
    home = tmp_path_factory.mktemp("home")
    env = {"AWS_ENDPOINT_URL": endpoint, "XDG_CONFIG_HOME": str(home), "XDG_STATE_HOME": str(home)}
    said = run(ROOT / ".venv/bin/tickler", "keys", "create", "--stack", STACK, cwd=home, env=env)
    return Deployment(endpoint, re.search(r"tk_[\w-]+", said)[0])


@pytest.fixture(scope="session")
def one_shot(deployment):
    deployment.send("GET", "tasks")  # the cold start comes out of no margin
    due = format_instant(real_time() + AHEAD)
    text = f"I will look.\n\n{block(action='create', prompt='Is it deployed?', type='once', value=due)}"
    answer = deployment.send("POST", "replies", text=text)
    assert answer["text"] == "I will look."
    return answer["results"][0]["task"]


@pytest.mark.first
def test_a_replys_one_shot_gets_a_scheduler_entry(deployment, one_shot):
    (listed,) = deployment.entries()
    entry = deployment.client("scheduler").get_schedule(GroupName=listed["GroupName"], Name=listed["Name"])

    early = datetime.fromisoformat(one_shot["next_run_at"]) - LEAD
    assert entry["ScheduleExpression"] == f"at({early:%Y-%m-%dT%H:%M:%S})"
    timer = deployment.client("lambda").get_function_configuration(FunctionName=deployment.name_of("Timer"))
    assert entry["Target"]["Arn"] == timer["FunctionArn"]


@pytest.mark.parametrize("function", [function.name for function in Template({}).functions()])
def test_a_function_may_call_itself_through_a_queue(deployment, function):
    """The template says so once, in Globals. Without it Lambda would stop a short interval after 16 hops."""
    stack = deployment.client("cloudformation").get_template(StackName=STACK, TemplateStage="Processed")
    assert stack["TemplateBody"]["Resources"][function]["Properties"]["RecursiveLoop"] == "Allow"


def test_a_plain_deploy_repeats_the_guided_one(sam, native, deployment):
    """The answers are saved in samconfig.toml, empty ones included."""
    said = sam("deploy", "--no-fail-on-empty-changeset", cwd=native, env={"AWS_ENDPOINT_URL": deployment.endpoint})
    assert "No changes to deploy" in said


@pytest.mark.last
def test_the_one_shot_goes_through_the_entry_and_the_queues_to_fired(deployment, one_shot, model):
    path, due = f"tasks/{one_shot['id']}", datetime.fromisoformat(one_shot["next_run_at"])
    seconds = max(0, (due - datetime.now(UTC)).total_seconds()) + 120
    wait_for(lambda: deployment.send("GET", path)["status"] == "fired", seconds, "the task to fire", every=2)

    (ran,) = deployment.send("GET", f"{path}/runs")["items"]
    assert (ran["status"], ran["output"], len(ran["attempts"])) == ("succeeded", "It is deployed.", 1)
    # The sweeper takes only what is more overdue than this, so it was the entry that woke the timer.
    assert due <= datetime.fromisoformat(deployment.send("GET", path)["fired_at"]) < due + OVERDUE
    assert [signal["text"] for signal in deployment.send("GET", "signals")["items"]] == ["It is deployed."]
    assert [request.headers["authorization"] for request in model.requests] == [f"Bearer {MODEL_KEY}"]
    assert deployment.entries() == []
