"""A scripted model on loopback, which speaks Chat Completions, Anthropic's Messages and Bedrock's Converse.

    with ModelServer(Error(503), Reply(calls=[Call("fetch", {"url": "…"})]), "All green.") as server:
        provider = Provider("openai:test", server.url)  # the same URL serves all three
        ...
        assert "nightly build" in server.requests[0].text

Each request takes the next step of `script`, and `default` once that is empty. A step is a string, a `Reply`, an
`Error`, a `Hang`, a `Drop`, or a function from the `Request` to a step.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from socketserver import TCPServer
from urllib.parse import unquote, urlsplit

_ids = count(1)


@dataclass
class Call:
    name: str
    """As the model sees it: `signal_raise` for `signal.raise`."""
    input: object = field(default_factory=dict)
    """Chat Completions sends a string as it stands, so it can be broken JSON."""
    id: str = field(default_factory=lambda: f"call_{next(_ids)}")


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    input_tokens: int = 10
    output_tokens: int = 5
    stop: str | None = None
    """`length`, `filter`, or `call` for a turn that ends for a tool call whether or not it has one."""
    signature: str | None = None
    """Adds reasoning signed with this, where the protocol has it."""


@dataclass
class Error:
    status: int
    message: str = "scripted error"
    headers: dict = field(default_factory=dict)
    code: str | None = None
    """Bedrock's exception name; by default the one that goes with the status."""
    body: bytes | None = None
    """Sent in place of the protocol's own error."""


@dataclass
class Hang:
    """Holds the request until `release()` or the server's end, and answers with `then`."""

    then: object = "Released."
    trickle: bool = False
    """Starts a 200 at once and keeps sending spaces, which defeats a read timeout."""
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


class Drop:
    """Closes the connection without a word."""


@dataclass
class Request:
    path: str
    headers: dict
    """With lower-case names."""
    body: dict

    @property
    def protocol(self):
        endings = {"/chat/completions": "openai", "/messages": "anthropic", "/converse": "bedrock"}
        return next((name for ending, name in endings.items() if self.path.endswith(ending)), None)

    @property
    def model(self):
        return unquote(self.path.split("/")[-2]) if self.protocol == "bedrock" else self.body["model"]

    @property
    def system(self):
        inline = [message for message in self.body["messages"] if message["role"] in ("system", "developer")]
        return _text(self.body.get("system") or inline)

    @property
    def turns(self):
        """(role, text) for each message but the system's."""
        messages = self.body["messages"]
        return [(each["role"], _text(each)) for each in messages if each["role"] not in ("system", "developer")]

    @property
    def text(self):
        """All that the model was told: system prompt, turns and tool results."""
        return "\n".join([self.system, *(text for _, text in self.turns)])

    @property
    def tools(self):
        offered = self.body.get("tools") or self.body.get("toolConfig", {}).get("tools", [])
        return [(tool.get("function") or tool.get("toolSpec") or tool)["name"] for tool in offered]

    @property
    def tool_results(self):
        results = []
        for message in self.body["messages"]:
            if message["role"] == "tool":
                results.append(message)
            elif isinstance(message.get("content"), list):
                results += [b for b in message["content"] if "toolResult" in b or b.get("type") == "tool_result"]
        return [_text(result) for result in results]


class ModelServer:
    """Listens from the moment it is made, until `close()` or the end of its `with`."""

    def __init__(self, *script, default="Done."):
        self.script = deque(script)
        self.default = default
        self.requests = []
        self._hangs = []
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_address[1]}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, *steps):
        self.script.extend(steps)

    def close(self):
        self._http.shutdown()
        self._http.server_close()
        for hang in self._hangs:
            hang.release()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _next(self, request):
        with self._lock:
            self.requests.append(request)
            return self.script.popleft() if self.script else self.default


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own looks up the host's name, which can take seconds


class _Handler(BaseHTTPRequestHandler):
    begun = False

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(urlsplit(self.path).path, {name.lower(): value for name, value in self.headers.items()}, body)
        step = self.server.model._next(request)
        with suppress(ConnectionError):  # the client gave up
            self._play(step if request.protocol else Error(404, f"no route {request.path}"), request)

    def _play(self, step, request):
        while callable(step) or isinstance(step, Hang):
            step = step(request) if callable(step) else self._hold(step)
        if isinstance(step, Error):
            code = step.code or _BEDROCK_CODES.get(step.status, "InternalServerException")
            error = {"type": "error", "error": {"type": "scripted", "message": step.message}}
            body = {"message": step.message} if request.protocol == "bedrock" else error
            self._send(step.status, step.body or json.dumps(body).encode(), {"x-amzn-ErrorType": code, **step.headers})
        elif not isinstance(step, Drop):
            reply = Reply(step) if isinstance(step, str) else step
            self._send(200, json.dumps(_REPLIES[request.protocol](reply, request)).encode(), {})

    def _hold(self, hang):
        self.server.model._hangs.append(hang)
        hang.reached.set()
        while not hang.released.wait(0.02 if hang.trickle else None):
            self._send(200, b" ", {})
        return hang.then

    def _send(self, status, body, headers):
        if not self.begun:
            self.begun = True
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _text(content):
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content") or content.get("toolResult"))
    return content or ""


def _stop(reply, done, calling, length, filtered):
    return {"length": length, "filter": filtered, "call": calling, None: calling if reply.calls else done}[reply.stop]


def _chat_completion(reply, request):
    message = {"role": "assistant", "content": reply.text or None}
    for call in reply.calls:
        arguments = call.input if isinstance(call.input, str) else json.dumps(call.input)
        function = {"name": call.name, "arguments": arguments}
        message.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": function})
    stop = _stop(reply, "stop", "tool_calls", "length", "content_filter")
    return {
        "id": f"chatcmpl-{next(_ids)}",
        "object": "chat.completion",
        "created": 1_800_000_000,
        "model": request.model,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _message(reply, request):
    content = [{"type": "thinking", "thinking": "Hmm.", "signature": reply.signature}] if reply.signature else []
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    content += [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.input} for call in reply.calls]
    return {
        "id": f"msg_{next(_ids)}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": _stop(reply, "end_turn", "tool_use", "max_tokens", "refusal"),
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }


def _converse(reply, request):
    reasoning = {"reasoningContent": {"reasoningText": {"text": "Hmm.", "signature": reply.signature}}}
    content = [reasoning] if reply.signature else []
    content += [{"text": reply.text}] if reply.text else []
    content += [{"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.input}} for call in reply.calls]
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": _stop(reply, "end_turn", "tool_use", "max_tokens", "content_filtered"),
        "usage": {
            "inputTokens": reply.input_tokens,
            "outputTokens": reply.output_tokens,
            "totalTokens": reply.input_tokens + reply.output_tokens,
        },
        "metrics": {"latencyMs": 1},
    }


_REPLIES = {"openai": _chat_completion, "anthropic": _message, "bedrock": _converse}
_BEDROCK_CODES = {
    400: "ValidationException",
    401: "UnrecognizedClientException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    409: "ConflictException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}
