"""What template.yaml tells the functions, read once from the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tickler.records.job import EXTERNAL

PROVIDERS = ("bedrock", "anthropic", "openai")


@dataclass(frozen=True, kw_only=True)
class Settings:
    timezone: str
    model: str | None
    """`provider:ID` or `external`."""
    model_url: str | None
    model_key: str | None = field(repr=False)
    model_key_parameter: str | None
    tenant_daily_tokens: int
    allow_private_hosts: bool

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> "Settings":
        def optional(name: str) -> str | None:
            return environment.get(name, "").strip() or None

        model = optional("TICKLER_MODEL")
        return cls(
            timezone=environment["TICKLER_TIMEZONE"],
            model=None if model == "none" else model,
            model_url=optional("TICKLER_MODEL_URL"),
            model_key=optional("TICKLER_MODEL_KEY"),
            model_key_parameter=optional("TICKLER_MODEL_KEY_PARAMETER"),
            tenant_daily_tokens=int(environment["TICKLER_TENANT_DAILY_TOKENS"]),
            allow_private_hosts=optional("TICKLER_ALLOW_PRIVATE_HOSTS") == "true",
        )

    @property
    def provider(self) -> str | None:
        return None if self.model in (None, EXTERNAL) else str(self.model).partition(":")[0]

    def model_for(self, *choices: str | None) -> str | None:
        """The first choice made, such as a task's and then its session's: `provider:ID`, `external`, or None."""
        choice = next(filter(None, choices), None)
        if choice in (EXTERNAL, "none"):
            return EXTERNAL if choice == EXTERNAL else None
        if choice is None or self.provider is None:
            return self.model
        return f"{self.provider}:{choice.removeprefix(f'{self.provider}:')}"
