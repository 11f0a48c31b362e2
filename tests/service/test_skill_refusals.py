"""What the user is told when a skill refuses a call."""

from tests.receiver import Answer


def test_the_failure_gives_the_skills_reason_without_its_secrets(world, api, receiver):
    secret = api.put("/v1/skills/pay", description="Pays.", url=f"{receiver.url}/hook?token=a-long-token").ok["secret"]
    receiver.script(Answer(409, f"The account\nis frozen. {secret} a-long-token {'x' * 5_000}"))

    api.post("skills/invoke", name="pay", input={})
    world.settle()

    (failure,) = api.signals("failure")
    assert 'HTTP 409 Conflict: "The account is frozen.' in failure["text"]
    assert secret not in failure["text"]
    assert "a-long-token" not in failure["text"]
    assert len(failure["text"]) < 500
