"""What came of a message, a block or a tool call, as the API shows it."""

from typing import Self

from pydantic import Field

from tickler.actions.task_requests import MessageResult, Result
from tickler.errors import Refusal
from tickler.views.base import View
from tickler_api.views.run import RunView
from tickler_api.views.task import TaskView


class ErrorView(View):
    code: str
    detail: str
    candidates: list[str] | None = Field(None, description="For `ambiguous`: each reading, as a phrase to send back.")
    phrase: str | None = Field(None, description="For `ambiguous`: the words that a candidate takes the place of.")

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        return cls(code=refusal.code, detail=refusal.detail, **refusal.extra)


class ResultView(View):
    ok: bool
    action: str | None
    task: TaskView | None = Field(None, exclude_if=lambda value: value is None)
    tasks: list[TaskView] | None = Field(None, exclude_if=lambda value: value is None)
    run: RunView | None = Field(None, exclude_if=lambda value: value is None)
    error: ErrorView | None = Field(None, exclude_if=lambda value: value is None)

    @classmethod
    def of(cls, result: Result) -> Self:
        error = result.error
        return cls(
            ok=error is None,
            action=result.action,
            task=result.task and TaskView.of_result(result),
            tasks=None if result.tasks is None else [TaskView.of(task) for task in result.tasks],
            run=result.run and RunView.of(result.run),
            error=error and ErrorView.of(error),
        )


class AnswerView(View):
    text: str
    results: list[ResultView]

    @classmethod
    def of(cls, answer: MessageResult) -> Self:
        return cls(text=answer.text, results=[ResultView.of(result) for result in answer.results])
