"""`tickler.log`: the functions' logs as lines of JSON, in two files of a bounded size."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

import msgspec

from tickler.runtime import telemetry

LOG_BYTES = 10_000_000
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class _LogFile(RotatingFileHandler):
    """The standard handler formats each line twice, and with Powertools' formatter took a tenth of a firing."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "level": record.levelname,
            "location": f"{record.funcName}:{record.lineno}",
            "message": record.getMessage(),
            "timestamp": datetime.fromtimestamp(record.created, UTC),
        }
        line |= {name: each for name, each in vars(record).items() if name not in _STANDARD_FIELDS and each is not None}
        if record.exc_info and record.exc_info[1]:  # as in `telemetry.fault`, without the text that may quote a user
            line["error"] = type(record.exc_info[1]).__name__
            line["frames"] = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(record.exc_info[2])]
        return msgspec.json.encode(line, enc_hook=str).decode()

    def shouldRollover(self, record: logging.LogRecord) -> bool:  # noqa: N802
        return self.stream is not None and self.stream.tell() >= self.maxBytes

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A full disk would print a traceback for each line. `/v1/health` reports it instead."""


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    logger, usual = logging.getLogger(telemetry.logger.name), telemetry.logger.registered_handler
    http_logger = logging.getLogger("waitress")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    to_file = _LogFile(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    logger.addHandler(to_file)
    logger.removeHandler(usual)
    http_logger.addHandler(to_file)
    try:
        yield
    finally:
        http_logger.removeHandler(to_file)
        logger.addHandler(usual)
        logger.removeHandler(to_file)
        with suppress(OSError):
            to_file.close()
