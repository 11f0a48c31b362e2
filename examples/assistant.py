"""A terminal assistant that gains scheduling from Tickler, and runs its own due prompts. See README.md."""

import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from openai import OpenAI, OpenAIError
from standardwebhooks import Webhook, WebhookVerificationError

from tickler_client import Client

tickler = Client.from_env().session("assistant")
MODEL, llm = os.environ["OPENAI_MODEL"], OpenAI()
history, seen = [], set()


def ask(system, turns, text):
    messages = [{"role": "system", "content": system}, *turns, {"role": "user", "content": text}]
    return llm.chat.completions.create(model=MODEL, messages=messages).choices[0].message.content or ""


def run_due_prompt(signal):
    turns = history if signal["context"] == "group" else []
    try:
        outcome = {"text": ask("This prompt is running on a schedule. Do it now.", turns, signal["text"])}
    except OpenAIError as error:
        outcome = {"error": str(error)}  # Tickler retries, with a new signal
    return tickler.send_reply(run_id=signal["run_id"], **outcome)["text"]


class Signals(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            signal = webhook.verify(self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers))["data"]
        except WebhookVerificationError:
            self.send_error(401)
            return
        self.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")  # before the work: a slow answer counts as a failure
        if signal["id"] not in seen:  # a send may be repeated
            seen.add(signal["id"])
            if text := run_due_prompt(signal) if signal["kind"] == "prompt.due" else signal["text"]:
                print(f"[{signal['kind']}] {text}", flush=True)


server = ThreadingHTTPServer(("127.0.0.1", 0), Signals)
tickler.update_settings(model="external")
if any(old["name"] == "assistant" for old in tickler.items("channels")):
    tickler.send("DELETE", "channels/assistant")  # a secret is shown once, so each start makes the channel anew
channel = tickler.send(
    "PUT", "channels/assistant", {"type": "webhook", "url": f"http://127.0.0.1:{server.server_port}"}
)
webhook = Webhook(channel["secret"])
Thread(target=server.serve_forever, daemon=True).start()

for line in filter(None, map(str.strip, sys.stdin)):
    reply = ask(tickler.get_context(), history, line)
    print(tickler.send_reply(reply)["text"], flush=True)
    history += [{"role": "user", "content": line}, {"role": "assistant", "content": reply}]
