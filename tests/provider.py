"""A simulated OpenAI-compatible provider on loopback. Equal requests get equal replies.

Its task model knows each row's label, and gives it more often the more the prompt tells it.
"""

import hashlib
import json
import re
import threading
import time
from collections import Counter
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = "drop"  # As a fault: close the connection with no reply.


def chance(*parts):
    return int.from_bytes(hashlib.sha1(repr(parts).encode()).digest()[:6]) / 2**48


def error(status, message="", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, {k.replace("_", "-"): v for k, v in headers.items()}


def completion(request, text, finish="stop"):
    size = sum(len(message["content"]) for message in request["messages"])
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    usage = {"prompt_tokens": size // 4 + 1, "completion_tokens": len(text) // 4 + 1}
    return 200, {"object": "chat.completion", "model": request["model"], "choices": [choice], "usage": usage}, {}


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, address):
        """Clients that are killed hang up."""


class Provider:
    """`fault(request)` may give a reply to send instead, or DROP. Delays are in seconds."""

    def __init__(self, truth, *, port=0, task_delay=0, optimizer_delay=0, token_delay=0, at_once=None):
        self.truth, self.labels = dict(truth), sorted(set(truth.values()))
        self.task_delay, self.optimizer_delay, self.token_delay = task_delay, optimizer_delay, token_delay
        self.slots = threading.Semaphore(at_once) if at_once else nullcontext()
        self.fault = lambda request: None
        self.answered = []  # The bodies of the requests that got a reply, as bytes.
        self.server = Server(("127.0.0.1", port), self._handler())
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    @property
    def environment(self):
        return {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": "sk-simulated-key",
            "PROMPTJURY_TASK_MODEL": "task",
            "PROMPTJURY_OPTIMIZER_MODEL": "optimizer",
            "PROMPTJURY_EMBEDDING_MODEL": "embedding",
            "PROMPTJURY_OTHER_MODELS": "task-2",
            "PROMPTJURY_PRICES": "task=0.1/0.5,task-2=0.1/0.5,optimizer=1/5,embedding=0.02/0",
        }

    def requests(self, model=None):
        return [request for request in map(json.loads, self.answered[:]) if model in (None, request["model"])]

    def calls(self):
        return Counter(request["model"] for request in self.requests())

    def reply(self, request):
        if "input" in request:
            vectors = [[chance(text, axis) for axis in range(8)] for text in request["input"]]
            data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
            return 200, {"data": data, "usage": {"prompt_tokens": sum(map(len, request["input"])) // 4}}, {}
        optimizing = request["model"] == "optimizer"
        text = self.write(request["messages"][-1]["content"]) if optimizing else self.label(request["messages"])
        time.sleep(self.optimizer_delay + self.token_delay * len(text) / 4 if optimizing else self.task_delay)
        return completion(request, text)

    def quality(self, prompt, turns):
        shows_examples = turns > 3 or "Examples, each with" in prompt
        rules = len(set(re.findall(r"Rule \w+", prompt)))
        defines = "What the labels mean" in prompt or "More on the labels" in prompt
        return 0.45 + 0.15 * shows_examples + 0.12 * defines + 0.05 * min(rules, 4)

    def label(self, messages):
        last = messages[-1]["content"]
        if asked := re.search(r"why is (.+) its label", last):
            return f"The writer's request is about {asked[1]}."
        row = last if last in self.truth else max(self.truth, key=lambda t: last.rfind(t) + len(t) * (t in last))
        prompt = "\n".join(message["content"] for message in messages[:-1]) + last.replace(row, "")
        label = self.truth[row]
        if (chance(row) if chance(prompt, row) < 0.85 else chance(row, prompt)) > self.quality(prompt, len(messages)):
            label = self.labels[(self.labels.index(label) + 1) % len(self.labels)]
        return json.dumps({"team": label, "summary": "A ticket."}) if '"team"' in prompt else label

    def write(self, asked):
        shape, tag = asked.rpartition("Reply with one JSON object")[2], f"{chance(asked):.4f}"[2:]
        found = re.search(r"<instruction>\n(.*?)\n</instruction>", asked, re.S)
        instruction = found[1] if found else ""
        if '"feedback"' in shape:
            count = int(re.search(r"give (\d+) different", asked)[1])
            options = [f"requests of kind {number}" for number in range(count)]
            narrow = [{"segment": part, "replacements": options} for part in ("late parcels", "double charges")]
            answer = {
                "feedback": f"The prompt does not tell late parcels from double charges ({tag}).",
                "narrow": narrow,
            }
        elif '"definitions"' in shape:
            named = re.search(r"Define each of these labels[^:]*: (.*)", asked)[1]
            answer = {"definitions": {name: f"Texts about {name} ({tag})." for name in self.labels if name in named}}
        elif '"cuts"' in shape:
            answer = {"cuts": []}
        elif "Feedback on these errors" in asked:
            answer = {"instruction": f"{instruction} Rule {tag}: go by what the writer asks for.".strip()}
        elif "Write a shorter instruction" in asked:
            answer = {"instruction": " ".join(["Label it.", *re.findall(r"Rule \w+", instruction)])}
        elif "Write the first prompt" in asked:
            answer = {"instruction": "Which kind of text is this?"}
        elif '"instruction"' in shape:
            answer = {"instruction": f"Read with care ({tag}). {instruction}".strip()}
        else:
            return "OK"
        return json.dumps(answer | ({"heeded": "I followed your notes."} if '"heeded"' in shape else {}))

    def _handler(self):
        provider = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1
            timeout = 30  # Clients keep idle connections, and each holds a thread here.

            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                request = json.loads(raw)
                with provider.slots:
                    fault = provider.fault(request)
                    if fault == DROP:
                        self.close_connection = True
                        return
                    status, body, headers = fault or provider.reply(request)
                if not fault:
                    provider.answered.append(raw)
                encoded = json.dumps(body).encode()
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(encoded),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(encoded)

            def log_message(self, *_):
                pass

        return Handler
