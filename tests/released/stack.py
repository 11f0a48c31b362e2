"""The released stack: its template, and a reminder with its Scheduler entry as the released code wrote them."""

import json
from pathlib import Path

import yaml

from tickler_cli.local.template import _Loader

FOLDER = Path(__file__).parent
TEMPLATE = yaml.load((FOLDER / "template.yaml").read_text(), _Loader)
REMINDER = json.loads((FOLDER / "reminder.json").read_text())


def put_reminder(dynamodb, table):
    """In no index, so that the sweeper neither finds it nor backfills it, and only its entry can fire it."""
    for item in REMINDER["items"]:
        dynamodb.put_item(TableName=table, Item={name: item[name] for name in item.keys() - {"wake_shard", "list"}})
