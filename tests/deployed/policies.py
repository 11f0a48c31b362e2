"""As much of IAM as the template's roles use. Anything more is an error here, never a silent yes."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Need:
    role: str
    action: str
    resource: str
    context: tuple = ()
    """Pairs of a condition key and its value."""

    def __str__(self):
        return f"{self.role} needs {self.action} on {self.resource}"


@dataclass(frozen=True)
class Grant:
    """One action of a statement, on one of its resources."""

    role: str
    action: str
    resource: str
    conditions: tuple = ()

    def allows(self, need):
        return (
            (self.role, self.action) == (need.role, need.action)
            and re.fullmatch(".*".join(map(re.escape, self.resource.split("*"))), need.resource) is not None
            and set(self.conditions) <= set(need.context)
        )

    def __str__(self):
        return f"{self.role} has {self.action} on {self.resource}"


def grants_in(template):
    managed = {template.arn(name): name for name in template.of_type("AWS::IAM::ManagedPolicy")}
    grants = []
    for role in existing(template, "AWS::IAM::Role"):
        properties = template.properties(role)
        attached = [template.properties(managed[arn]) for arn in properties.get("ManagedPolicyArns", [])]
        for policy in properties["Policies"] + attached:
            for statement in policy["PolicyDocument"]["Statement"]:
                grants += _grants_of(role, statement)
    return grants


def existing(template, kind):
    """The resources of that type whose condition holds."""
    conditions = {name: template.source["Resources"][name].get("Condition") for name in template.of_type(kind)}
    return [name for name, each in conditions.items() if not each or template.resolve({"!If": [each, True, False]})]


def _grants_of(role, statement):
    operators = statement.get("Condition", {})
    assert statement["Effect"] == "Allow"
    assert statement.keys() <= {"Effect", "Action", "Resource", "Condition"}
    assert operators.keys() <= {"StringEquals", "ArnEquals"}
    conditions = tuple(pair for pairs in operators.values() for pair in pairs.items())
    return [
        Grant(role, action, resource, conditions)
        for action in _listed(statement["Action"])
        for resource in _listed(statement["Resource"])
    ]


def _listed(value):
    return value if isinstance(value, list) else [value]
