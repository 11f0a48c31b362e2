import pytest


@pytest.mark.parametrize(("path", "body"), [("tasks", {"reminder": "Blink."}), ("/v1/preview", {})])
def test_a_misspelt_timezone_parameter_is_named_with_its_fix(make_world, path, body):
    answer = make_world(parameters={"Timezone": "Europe/Berln"}).api.post(path, when="tomorrow at 9am", **body)
    assert answer.detail == (
        'The stack\'s Timezone parameter is wrong: timezone "Europe/Berln" is not a time zone. '
        "Did you mean Europe/Berlin? Correct it, and deploy again."
    )
