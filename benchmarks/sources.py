"""CPU to read 2 MB documents, and the runner's memory and imports for watches and prompts."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from tests.receiver import Answer, Receiver

SIZE = 2_000_000
MODEL_LIBRARIES = ("pydantic_ai", "openai", "anthropic", "tiktoken")
ARTICLE = '<div class="a b"><p>Some words of a paragraph, <a href="/more">with a link</a> and <b>bold</b>.</p></div>\n'
ENTRY = "<item><title>A story</title><link>http://a.test/1</link><description>&lt;p&gt;Words</description></item>"


def repeat(text: str, size: int = SIZE) -> str:
    return text * (size // len(text))


SHAPES: dict[str, Callable[[], str]] = {
    "an article": lambda: repeat(ARTICLE),
    "one text": lambda: repeat("word "),
    "empty tags": lambda: repeat("<i></i>"),
    "paragraphs": lambda: repeat("<p>x"),
    "a table": lambda: "<table>" + repeat("<tr><td>a<td>b"),
    "nested tables": lambda: repeat("<table><tr><td><table><tr><td>a</table></table>"),
    "links": lambda: repeat('<a href="/x">link</a> '),
    "hidden text": lambda: repeat('<p style="display:none">x</p>'),
    "style rules": lambda: f"<style>{repeat('p a{display:none}', SIZE // 2)}</style>{repeat(ARTICLE, SIZE // 2)}",
    "entities": lambda: repeat("&amp;&#233;"),
    "deep nesting": lambda: repeat("<div>"),
    "attributes": lambda: "<a " + " ".join(f"a{number}=1" for number in range(SIZE // 10)) + ">x",
    "misnested tags": lambda: (
        "<p>" + "".join(f"<b id={number}>" for number in range(50_000)) + repeat("<p>x", SIZE // 2)
    ),
    "a feed": lambda: f"<rss><channel>{repeat(ENTRY)}</channel></rss>",
    "JSON": lambda: f"[{repeat('[1],', SIZE - 10)}1]",
}


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure_documents() -> None:
    from tickler.errors import Failure
    from tickler.outbound import Outbound
    from tickler_runner.fetch import fetch

    print(f"{'2 MB of':16}{'CPU s':>6}  (the converter's process included)")
    with Receiver() as site:
        fetch(Outbound(True), site.url, timeout=30)
        for name, make in SHAPES.items():
            site.default = Answer(body=make().encode()[:SIZE], headers={"Content-Type": "text/html"})
            began, outcome = cpu_seconds(), "read"
            try:
                fetch(Outbound(True), site.url, timeout=30)
            except Failure:
                outcome = "refused"
            print(f"{name:16}{cpu_seconds() - began:6.2f}  {outcome}")


def run_job(job: str, site: str, model: str, mcp: str) -> None:
    """In a process of its own, which holds the API and the timer as well as the runner."""
    from tests.harness import World

    parameters = {"Model": "openai:test", "ModelUrl": model}
    world = World(parameters=parameters, variables={"TICKLER_ALLOW_PRIVATE_HOSTS": "true"})
    if job == "unchanged checks":
        task = world.api.create(prompt="Look.", when="every hour", watch={"url": site}, model="none")
        world.advance("1h")  # a first reading runs the prompt, so the model is set only afterwards
        assert world.api.patch(f"tasks/{task}", model=None).ok
    else:
        if job == "a prompt with MCP":
            world.api.put("connections/notes", type="mcp", url=mcp, allow=["*"])
        world.api.create(prompt=job, when="in 1 hour")
    world.advance("3h")
    assert [signal["kind"] for signal in world.api.signals()] in (["result"], ["prompt.due"])
    with Path("/proc/self/status").open() as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(json.dumps([peak // 1024, any(name in sys.modules for name in MODEL_LIBRARIES), "mcp" in sys.modules]))


def measure_runner() -> None:
    from tests.model_server import Call, ModelServer, Reply
    from tests.sources.mcp_servers import HttpServer

    with ExitStack() as stack:
        site = stack.enter_context(Receiver(default=Answer(body=f"<html>{repeat(ARTICLE, 500_000)}")))
        model, mcp = stack.enter_context(ModelServer()), stack.enter_context(HttpServer().running())
        fetching, searching = Call("fetch", {"url": site.url}), Call("notes__search", {"query": "tea"})
        print(f"\n{'':20}{'peak MB':>8}{'model library':>15}{'MCP client':>12}")
        for job, calls in {
            "unchanged checks": [],
            "a prompt": [fetching],
            "a prompt with MCP": [fetching, searching],
        }.items():
            model.add(*([Reply(calls=calls)] if calls else []))
            command = [sys.executable, "-m", "benchmarks.sources", job, site.url, model.url, mcp.url]
            output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            peak, has_model, has_mcp = json.loads(output.splitlines()[-1])
            print(f"{job:20}{peak:8}{'loaded' if has_model else 'no':>15}{'loaded' if has_mcp else 'no':>12}")
        assert mcp.calls


def main() -> None:
    measure_documents()
    if sys.platform == "linux":
        measure_runner()


if __name__ == "__main__":
    run_job(*sys.argv[1:]) if sys.argv[1:] else main()
