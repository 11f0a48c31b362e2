"""Secrets kept in SSM Parameter Store."""

from tickler.aws.clients import AwsError, Clients
from tickler.errors import Failure


def read_parameter(clients: Clients, name: str) -> str:
    """Not cached: beside a model request it costs nothing, and a new key takes effect at once."""
    try:
        return str(clients.call("ssm", "get_parameter", Name=name, WithDecryption=True)["Parameter"]["Value"]).strip()
    except AwsError as error:
        if error.code not in ("ParameterNotFound", "AccessDeniedException"):
            raise
        detail = f"the SSM parameter {name} could not be read ({error.code}). Store the key there as a SecureString"
        raise Failure(detail, permanent=True) from None
