"""The released stack can be updated to today's template in place. `make deploy-check` does so on ministack."""

import json

import pytest

from tests.released.stack import REMINDER, TEMPLATE, put_reminder
from tickler_cli.local.template import Template

TODAY = Template({})
THEN, NOW = TEMPLATE["Resources"], TODAY.source["Resources"]
# A change to one of these makes CloudFormation replace the resource, under a new name.
REPLACING = {
    "AWS::DynamoDB::Table": ["TableName", "KeySchema", "LocalSecondaryIndexes"],
    "AWS::IAM::Role": ["RoleName", "Path"],
    "AWS::Logs::LogGroup": ["LogGroupName"],
    "AWS::SNS::Topic": ["TopicName", "FifoTopic"],
    "AWS::SQS::Queue": ["QueueName", "FifoQueue"],
    "AWS::Scheduler::ScheduleGroup": ["Name"],
    "AWS::Serverless::Function": ["FunctionName", "PackageType"],
}


def identity(resource):
    properties = resource.get("Properties", {})
    fixed = [properties.get(name) for name in REPLACING.get(resource["Type"], [])]
    return resource["Type"], resource.get("Condition"), fixed


def test_no_resource_is_removed_or_replaced():
    assert {name: identity(NOW[name]) for name in THEN} == {name: identity(each) for name, each in THEN.items()}


def test_the_table_keeps_its_indexes_and_gains_at_most_one():
    then, now = (resources["Table"]["Properties"] for resources in (THEN, NOW))
    for name in ("AttributeDefinitions", "GlobalSecondaryIndexes"):
        assert [each for each in then[name] if each not in now[name]] == []
    assert len(now["GlobalSecondaryIndexes"]) <= len(then["GlobalSecondaryIndexes"]) + 1
    assert now["TimeToLiveSpecification"] == then["TimeToLiveSpecification"]


def test_an_update_needs_no_new_answer():
    assert [name for name, each in TODAY.source["Parameters"].items() if "Default" not in each] == []


@pytest.mark.moto
def test_an_old_entry_still_fires(world, api):
    assert REMINDER["entry"]["Arn"] == TODAY.arn("Timer")
    put_reminder(world.aws["dynamodb"], world.resources.table)

    world.invoke("Timer", json.loads(REMINDER["entry"]["Input"]))

    assert [signal["text"] for signal in api.signals("reminder")] == ["Renew the passport."]
    assert api.task(REMINDER["task_id"])["status"] == "fired"
