"""What IAM would be asked: for a function's own calls, and for those that AWS makes on its behalf."""

import re

from tests.deployed.policies import Need
from tickler_cli.local.template import ACCOUNT, REGION

_ECR_IMAGE = re.compile(rf"{ACCOUNT}\.dkr\.ecr\.{REGION}\.amazonaws\.com/([^:@]+).*")


def needs_of_call(call, template):
    role, params = role_of(call.function, template), call.params
    action = f"{call.service}:{call.operation}"
    match call.service:
        case "dynamodb":
            index = f"/index/{params['IndexName']}" if "IndexName" in params else ""
            tables = params.get("RequestItems") or [params["TableName"]]
            return [Need(role, action, _arn("dynamodb", f"table/{table}{index}")) for table in tables]
        case "sqs":  # a batch is allowed by the action for one message
            return [Need(role, action.removesuffix("Batch"), _arn("sqs", params["QueueUrl"].rpartition("/")[2]))]
        case "scheduler":
            entry = Need(role, action, _arn("scheduler", f"schedule/{params['GroupName']}/{params['Name']}"))
            return [entry, *(_of_target(role, params["Target"], template) if "Target" in params else [])]
        case "sns":
            return [Need(role, action, params["TopicArn"])]
        case "ssm":
            return [Need(role, action, _parameter(params.get("Name") or params["Path"]))]
        case "logs":
            return [Need(role, action, _stream(params["logGroupName"], params["logStreamName"]))]
        case "ecs":
            return _of_ecs(role, action, params, template)
    return [Need(role, action, "a resource that tests/deployed/needs.py cannot name yet")]


def needs_of_converse(request, template):
    """A request that the scripted model got. A global profile is judged as itself, and as the model in two places."""
    profile = request.model
    model = f"foundation-model/{profile.removeprefix('global.')}"
    resources = [
        _arn("bedrock", f"inference-profile/{profile}"),
        f"arn:aws:bedrock:{REGION}::{model}",
        f"arn:aws:bedrock:::{model}",
        _arn("bedrock", "project/default"),
    ]
    assert request.path.endswith("/converse")  # streaming is another action
    return [Need(role_of("Runner", template), "bedrock:InvokeModel", each) for each in resources]


def needs_of_lambda(template):
    """Lambda itself writes a function's log and polls its queue, under the function's role."""
    for function in template.functions():
        role = role_of(function.name, template)
        yield from _of_logging(role, template.properties(function.name)["LoggingConfig"]["LogGroup"])
        if function.queue:
            for action in ("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"):
                yield Need(role, action, function.queue.arn)


def role_of(function, template):
    return _role_at(template.source["Resources"][function]["Properties"]["Role"], template)


def _of_target(role, target, template):
    """To name a role in an entry is to pass it. Scheduler then invokes the target under it."""
    yield _passing(role, target["RoleArn"], "scheduler")
    yield Need(_role_at(target["RoleArn"], template), "lambda:InvokeFunction", target["Arn"])


def _of_ecs(role, action, params, template):
    cluster = (("ecs:cluster", _arn("ecs", f"cluster/{params.get('cluster')}")),)
    if action == "ecs:RegisterTaskDefinition":
        definition = Need(role, action, _arn("ecs", f"task-definition/{params['family']}:1"))
        passed = [_passing(role, params[name], "ecs-tasks") for name in params if name.endswith("RoleArn")]
        return [definition, *passed, *_of_fargate(params, template)]
    if action == "ecs:RunTask":
        return [Need(role, action, _arn("ecs", f"task-definition/{params['taskDefinition']}:1"), cluster)]
    return [Need(role, action, task, cluster) for task in params.get("tasks") or [params.get("task", "*")]]


def _of_fargate(definition, template):
    """Fargate pulls each image, fetches the secrets and writes the log, under the execution role."""
    role = _role_at(definition["executionRoleArn"], template)
    for container in definition["containerDefinitions"]:
        yield from _of_logging(role, container["logConfiguration"]["options"]["awslogs-group"])
        yield from (Need(role, "ssm:GetParameters", _parameter(each["valueFrom"])) for each in container["secrets"])
        if own := _ECR_IMAGE.fullmatch(container["image"]):
            yield Need(role, "ecr:GetAuthorizationToken", "*")
            for action in ("ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"):
                yield Need(role, action, _arn("ecr", f"repository/{own[1]}"))


def _of_logging(role, group):
    return [Need(role, action, _stream(group, "any")) for action in ("logs:CreateLogStream", "logs:PutLogEvents")]


def _passing(role, passed, service):
    return Need(role, "iam:PassRole", passed, (("iam:PassedToService", f"{service}.amazonaws.com"),))


def _role_at(arn, template):
    arn = template.resolve(arn)
    return next((name for name in template.of_type("AWS::IAM::Role") if template.arn(name) == arn), arn)


def _parameter(name):
    return _arn("ssm", f"parameter/{name.removeprefix('/')}")


def _stream(group, stream):
    return _arn("logs", f"log-group:{group}:log-stream:{stream}")


def _arn(service, resource):
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"
