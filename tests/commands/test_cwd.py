"""A command's `cwd`."""

import pytest

pytestmark = pytest.mark.usefixtures("commands")


def run_in(world, api, cwd, command="pwd -P"):
    task_id = api.create(command=command, when="in 1 minute", cwd=cwd, retries=0)
    world.advance("2m")
    return api.runs(task_id)[0]


@pytest.mark.parametrize("folder", ["site/docs", "it's $(a) {b} 100%", "-P"])
def test_a_command_runs_in_its_folder(world, api, workspace, folder):
    (workspace / folder).mkdir(parents=True)
    assert run_in(world, api, f"./{folder}/")["output"] == f"{workspace / folder}\n"


def test_a_link_may_lead_anywhere_inside_the_workspace_and_nowhere_else(world, api, workspace):
    sibling = workspace.with_name(f"{workspace.name}-other")
    for name, target in [("inside", workspace / "real"), ("outside", sibling)]:
        target.mkdir()
        (workspace / name).symlink_to(target)
    assert run_in(world, api, "inside")["output"] == f"{workspace / 'real'}\n"
    assert 'cwd "outside" leads outside the workspace' in run_in(world, api, "outside", "touch ran")["error"]
    assert 'cwd "gone" is not a folder in the workspace' in run_in(world, api, "gone", "touch ran")["error"]
    assert not any((folder / "ran").exists() for folder in (workspace, sibling))


def test_a_path_that_names_another_place_is_refused(api):
    for cwd in ["..", "a/../../b", "/tmp", "~/site", "", " ", "a\nb", "a\0"]:
        answer = api.post("tasks", command="true", when="daily", cwd=cwd)
        assert (answer.refusal, answer.detail[:3]) == ((422, "invalid_field"), "cwd")
    assert api.post("tasks", reminder="Go.", when="daily", cwd="site").refusal == (422, "invalid_job")


def test_the_folder_tells_tasks_apart_and_can_be_reset(api):
    ids = [api.create(command="make", when="daily", cwd=cwd) for cwd in ("a", "./a/", "b", ".", None)]
    assert [ids.index(each) for each in ids] == [0, 0, 2, 3, 3]
    assert api.patch(f"tasks/{ids[0]}", command="make all").ok["cwd"] == "a"
    assert api.patch(f"tasks/{ids[0]}", cwd=None).ok["cwd"] is None
