"""The child process that converts one document. It reads a line of JSON and then the content, and writes JSON."""

import gc
import importlib
import json
import resource
import signal
import sys

from tickler_runner.documents.document import ConversionError, InvalidSelector

MEMORY_BYTES = 500_000_000  # of address space, much of which is never used
# The module that converts each format, and the CPU seconds that it gets.
CONVERTERS = {"html": ("pages", 0.75), "feed": ("feeds", 0.75), "json": ("json_values", 0.75), "pdf": ("pdfs", 10)}


def main() -> None:
    gc.disable()  # the process is too short-lived to gain from it
    request = json.loads(sys.stdin.buffer.readline())
    name, seconds = CONVERTERS[request["format"]]
    module = importlib.import_module(f"tickler_runner.documents.{name}")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce it
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, seconds)  # with no handler, its signal ends the process even in native code
    try:
        answer = module.convert(sys.stdin.buffer.read(), request["url"], request["select"])._asdict()
    except ConversionError as error:
        answer = {"error": str(error), "permanent": isinstance(error, InvalidSelector)}
    except MemoryError:
        signal.raise_signal(signal.SIGPROF)
    signal.setitimer(signal.ITIMER_PROF, 0)
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    main()
