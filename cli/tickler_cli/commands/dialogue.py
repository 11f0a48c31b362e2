"""Sending a user's sentences, and printing the answers and the questions that come back."""

from string import ascii_lowercase

from tickler_cli.client.errors import CliError
from tickler_cli.client.session import CliSession
from tickler_cli.commands.context import print_error
from tickler_cli.terminal.screen import Screen
from tickler_client import Answer
from tickler_client.types import AnswerChoice, ChatTurn


class Dialogue:
    """With `interactive`, a person is there: the server confirms doubtful requests, and a question is no error."""

    def __init__(self, session: CliSession, screen: Screen, *, interactive: bool) -> None:
        self._session = session
        self._screen = screen
        self._interactive = interactive
        self._shortcuts: dict[str, str] = {}
        """The letters that answer the open question. Not numbers, since "2" is also a time."""
        self.has_question = False

    def send(self, text: str, timezone: str | None = None) -> Answer | ChatTurn:
        text = self._shortcuts.get(text.lower().rstrip(".)"), text)
        answer = self._session.say(text, timezone=timezone, interactive=self._interactive)
        self._shortcuts, self.has_question = {}, False
        return answer

    def print_answer(self, answer: Answer) -> bool:
        """Return whether the sentence was carried out."""
        errors = [result["error"] for result in answer["results"] if not result["ok"]]
        self.has_question = self._interactive and ("choices" in answer or any("choices" in each for each in errors))
        if self.has_question:
            self._print_question(answer["text"], answer.get("choices", []))
        elif len(errors) < len(answer["results"]) or not errors:
            self._screen.line(answer["text"])
        else:
            for error in errors:
                print_error(self._screen, CliError(error["code"], error["detail"], candidates=error["candidates"]))
        return not errors

    def _print_question(self, text: str, choices: list[AnswerChoice]) -> None:
        self._screen.line(text)
        is_easy_to_type = "\n1. " in text or any(choice["text"] == "no" for choice in choices)
        for letter, choice in zip(ascii_lowercase, [] if is_easy_to_type else choices, strict=False):
            self._shortcuts[letter] = choice["text"]
            self._screen.beside((f"  {letter}) ", "cyan"), choice["label"])
