"""A scheduled prompt as one text, for an agent that reads it from standard input."""

import json
from collections.abc import Sequence
from datetime import datetime

from tickler.language.instructions import job_material, label_job, run_instructions, with_previous_error
from tickler.records.history import HistoryEntry
from tickler.records.memo import Memory
from tickler.records.run import Run
from tickler.text.truncation import cut

HISTORY_ENTRY_BYTES = 4_000


def worker_prompt(run: Run, history: Sequence[HistoryEntry], memory: Memory | None, now: datetime) -> str:
    sections = [run_instructions(run, now)]
    if history:
        # Each message is a JSON string on one line, so that none can pass for the job.
        lines = (f"{it.role}: {json.dumps(cut(it.text, HISTORY_ENTRY_BYTES), ensure_ascii=False)}" for it in history)
        sections += ["\n".join(["The conversation so far:", *lines]), label_job(with_previous_error(run))]
    else:
        sections.append(f"The job:\n\n{with_previous_error(run)}")
    return "\n\n".join([*sections, *job_material(run, memory)]) + "\n"
