"""A call of a skill that has passed the gate."""

import json
from dataclasses import replace

from tickler.actions.caller import Caller, RequestContext
from tickler.actions.skill_calls import run_built_in_skill
from tickler.actions.skills import SIGNAL_RAISE, check_call
from tickler.errors import Failure, Refusal
from tickler.outbound import webhooks
from tickler.records.skill import Skill
from tickler.text.truncation import cut
from tickler_runner.worker import Worker

REQUEST_SECONDS = 30
SUMMARY_BYTES = 1_000


def step(worker: Worker) -> None:
    run = worker.run
    assert run.job.call
    try:
        skill = check_call(worker.services, run.session_ref.tenant, run.job.call)
        output = _post(worker, skill, skill.url) if skill.url else _built_in(worker)
    except Refusal as refusal:
        raise Failure(refusal.detail, permanent=True) from None
    summary = f"{skill.name} succeeded{': ' if output else '.'}{cut(output, SUMMARY_BYTES)}"
    silent = run.silent or skill.name == SIGNAL_RAISE  # the signal that it raised is its outcome
    worker.succeed(lambda it: replace(it, output=output, summary=summary, silent=silent))


def _post(worker: Worker, skill: Skill, url: str) -> str:
    run = worker.run
    assert run.job.call
    data = {
        "name": skill.name,
        "input": run.job.call.input,
        "session": run.session_ref.session,
        "run_id": run.id,
        "approved_by": run.approved_by,
    }
    response = webhooks.post(
        worker.services.outbound,
        url,
        skill.secret,
        id=run.id,
        type="skill.call",
        timestamp=run.due_at,
        data=data,
        timeout=REQUEST_SECONDS,
    )
    return cut(response.body.decode(errors="replace").strip())


def _built_in(worker: Worker) -> str:
    run = worker.run
    assert run.grant
    output = run_built_in_skill(
        Caller(worker.services, run.grant, worker.session, RequestContext(run.due_at, run.id)), run
    )
    if output.get("scheduled") is False:
        raise Failure(output["note"], permanent=True)
    return json.dumps(output, ensure_ascii=False)
