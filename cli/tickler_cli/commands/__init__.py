"""The commands. `--help` and completion load them all, so each imports boto3, moto and pydantic only when it runs."""
