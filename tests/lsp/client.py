"""An editor, as far as the protocol shows one."""

import itertools
import json
import queue
import subprocess
import sys
import threading

PATIENCE = 60
EVERYTHING = {
    "workspace": {
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        "codeLens": {"refreshSupport": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
}


class Client:
    def __init__(self, root, capabilities=EVERYTHING, options=None, start=True):
        command = [sys.executable, "-m", "dynlint", "server"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.heard = []
        self.latest = {}
        self._ids = itertools.count(1)
        self._inbox = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        if start:
            self.start(capabilities, rootUri=root.as_uri(), initializationOptions=options)

    def start(self, capabilities, **params):
        answer = self.ask("initialize", capabilities=capabilities, processId=None, **params)
        self.offers = answer["capabilities"]
        self.tell("initialized")

    def _listen(self):
        for line in self.process.stdout:
            if line.startswith(b"Content-Length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self._inbox.put(json.loads(self.process.stdout.read(length)))
        self._inbox.put(None)

    def send(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _send(self, **message):
        self.send(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def tell(self, method, **params):
        self._send(method=method, params=params)

    def answer(self, method, **params):
        number = next(self._ids)
        self._send(id=number, method=method, params=params or None)
        return self.wait(lambda message: message.get("id") == number and "method" not in message)

    def ask(self, method, **params):
        answer = self.answer(method, **params)
        assert "error" not in answer, answer
        return answer["result"]

    def wait(self, is_wanted):
        while message := self._inbox.get(timeout=PATIENCE):
            self.heard.append({**message, "params": message.get("params") or {}})
            if message.get("method") == "textDocument/publishDiagnostics":
                self.latest[message["params"]["uri"]] = message["params"]["diagnostics"]
            elif "method" in message and "id" in message:
                is_shown = message["method"] == "window/showDocument"
                self._send(id=message["id"], result={"success": True} if is_shown else None)
            if is_wanted(message):
                return message
        raise EOFError("the server has gone")

    def told(self, method, words):
        def is_it(message):
            return message.get("method") == method and words in json.dumps(message["params"])

        return (next(filter(is_it, self.heard), None) or self.wait(is_it))["params"]

    def open(self, path, text=None):
        text = path.read_bytes().decode() if text is None else text
        item = {"uri": uri_of(path), "languageId": "python", "version": 0, "text": text}
        self.tell("textDocument/didOpen", textDocument=item)

    def type(self, path, text):
        item = {"uri": uri_of(path), "version": next(self._ids)}
        self.tell("textDocument/didChange", textDocument=item, contentChanges=[{"text": text}])
        return item["version"]

    def shows(self, path, *wanted):
        """Waits until the text's diagnostics are these, each as "row code"."""

        def is_so(_=None):
            return uri_of(path) in self.latest and summary(self.latest[uri_of(path)]) == [*wanted]

        if not is_so():
            self.wait(is_so)
        return self.latest[uri_of(path)]

    def actions(self, path, row, only=None):
        at = {"line": row - 1, "character": 0}
        return self.ask(
            "textDocument/codeAction",
            textDocument={"uri": uri_of(path)},
            range={"start": at, "end": at},
            context={"diagnostics": [], "only": only},
        )

    def hover(self, path, row, character):
        at = {"line": row - 1, "character": character}
        found = self.ask("textDocument/hover", textDocument={"uri": uri_of(path)}, position=at)
        return found and found["contents"]["value"]

    def lenses(self, path):
        return self.ask("textDocument/codeLens", textDocument={"uri": uri_of(path)})

    def leave(self, politely=True):
        if politely:
            self.ask("shutdown")
            self._send(method="exit")
        self.process.stdin.close()
        return self.process.wait(PATIENCE)


def uri_of(path):
    return path if isinstance(path, str) else path.as_uri()


def summary(diagnostics):
    return [f"{each['range']['start']['line'] + 1} {each.get('code')}" for each in diagnostics]


def applied(action, text):
    """The text after an action's edits, which count UTF-16 units."""
    [change] = action["edit"]["documentChanges"]
    lines = [line + "\n" for line in text.split("\n")]

    def offset(at):
        before = lines[at["line"]].encode("utf-16-le")[: at["character"] * 2].decode("utf-16-le")
        return sum(map(len, lines[: at["line"]])) + len(before)

    for edit in reversed(change["edits"]):
        start, end = offset(edit["range"]["start"]), offset(edit["range"]["end"])
        text = text[:start] + edit["newText"] + text[end:]
    return text
