"""Reading what a run's model, agent or command wrote: its text, and any block that stops its own task."""

from dataclasses import dataclass, replace

from tickler.actions.task_requests import Result, errors_in
from tickler.errors import Invalid, Refusal
from tickler.language.blocks import read_reply, with_errors
from tickler.language.instructions import SILENT
from tickler.records.outcome import TaskAction
from tickler.records.run import Run
from tickler.requests import Cancel, Pause
from tickler.text.truncation import cut


@dataclass(frozen=True)
class RunOutput:
    text: str
    """Without its blocks."""
    results: list[Result]
    task_action: TaskAction | None

    def apply_to(self, run: Run) -> Run:
        silent = run.job.kind == "prompt" and self.text.strip() == SILENT
        return replace(run, output=cut(self.text), task_action=self.task_action, silent=silent)


def read_run_output(run: Run, text: str) -> RunOutput:
    """A run cannot create tasks, or touch any but its own."""
    try:
        reply = read_reply(text)
    except Refusal as refusal:
        return RunOutput(with_errors("", [refusal.detail]), [Result.refused(None, refusal)], None)
    results: list[Result] = []
    task_action: TaskAction | None = None
    for block in reply.blocks:
        if isinstance(block.request, Pause | Cancel) and block.request.task_id == run.task_id:
            task_action = "cancel" if isinstance(block.request, Cancel) else task_action or "pause"
            results.append(Result(block.action, ""))
        else:
            barred = Invalid("not_in_a_run", "A run cannot create or change tasks, except to pause or cancel its own.")
            results.append(Result.refused(block.action, block.error or barred))
    return RunOutput(with_errors(reply.text, list(dict.fromkeys(errors_in(results)))), results, task_action)
