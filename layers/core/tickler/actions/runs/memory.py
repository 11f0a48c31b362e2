"""What a task remembers of its earlier runs, and with that, whether a run's result is worth a signal."""

from dataclasses import replace

from tickler.actions.runs.memos import read_memo
from tickler.records.ids import digest
from tickler.records.memo import Memo, Memory, memo_key
from tickler.records.record import SessionRef
from tickler.records.run import Run
from tickler.records.task import Task
from tickler.services import Services
from tickler.text.truncation import cut

# The names of the memos.
NOTES = "notes"
LAST_RESULT = "result"
LAST_RESULT_DIGEST = "result_digest"

NOTES_BYTES = 8_192
# Holds an answer that was delivered whole, in any script.
LAST_RESULT_BYTES = 32_000


def read_memory(services: Services, session_ref: SessionRef, task_id: str) -> Memory:
    """The notes and the last delivered result that the task's next run would be given."""
    saved = {memo.name: memo.text for memo in _load(services, session_ref, task_id, NOTES, LAST_RESULT)}
    return Memory(notes=saved.get(NOTES) or None, last_result=saved.get(LAST_RESULT) or None)


def recall_memory(services: Services, run: Run) -> Memory | None:
    """The memory to give a run, or None if its task has `memory` off."""
    return read_memory(services, run.session_ref, str(run.task_id)) if run.job.memory else None


def clear_memory(services: Services, task: Task) -> None:
    """Forget the notes and the last result. A run that is under way cannot bring them back."""
    for memo in _load(services, task.session_ref, task.id, NOTES, LAST_RESULT, LAST_RESULT_DIGEST):
        services.store.update(memo, lambda it: it.clear(task.last_run_number))


def apply_notify(services: Services, run: Run) -> Run:
    """For a run that is about to succeed: silence it if `notify` says so, or else stage its result to be remembered."""
    if run.silent or run.executor == "no_model":  # a prompt that nobody ran has no result to judge
        return run
    if run.job.notify == "changes":
        run = run.stage_memo(LAST_RESULT_DIGEST, _digest(run))
    if not is_worth_a_signal(services, run):
        return replace(run, silent=True)
    if run.job.memory and run.output:
        run = run.stage_memo(LAST_RESULT, cut(run.summary or run.output, LAST_RESULT_BYTES))
    return run


def is_worth_a_signal(services: Services, run: Run) -> bool:
    """Whether the task's `notify` wants this output. Output is compared, since two summaries of it would differ."""
    match run.job.notify:
        case "always":
            return True
        case "output":
            return bool((run.output or "").strip())
        case "changes":
            return _digest(run) != _last_delivered_digest(services, run)
        case "failures":
            return False


def _last_delivered_digest(services: Services, run: Run) -> str:
    """Only a run with `notify: changes` saves its digest, so one from before an edit of `notify` is read itself."""
    memo = read_memo(services, run.session_ref, str(run.task_id), LAST_RESULT_DIGEST)
    last = services.store.get(Run, run.session_ref.key("run", run.last_success)) if run.last_success else None
    if last and not last.silent and last.number > (memo.run_number if memo else 0):
        return _digest(last)
    return memo.text if memo else ""


def _digest(run: Run) -> str:
    """White space does not count. No output has the digest of a task that has delivered nothing."""
    words = (run.output or "").split()
    return digest(*words) if words else ""


def _load(services: Services, session_ref: SessionRef, task_id: str, *names: str) -> list[Memo]:
    return services.store.get_many(Memo, [memo_key(session_ref, task_id, name) for name in names])
