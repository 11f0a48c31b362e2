def test_head_is_answered_as_get_with_no_body(api):
    answers = [api.send("HEAD", path) for path in ("/v1/health", "tasks", "/v1/nothing")]
    assert [(each.status, each.text) for each in answers] == [(200, ""), (200, ""), (404, "")]
