"""Headless Chromium with no network, driven through its DevTools pipe."""

import itertools
import json
import subprocess


class Browser:
    def __init__(self, profile):
        # Chromium takes its orders on descriptor 3 and answers on 4. Root gets no sandbox.
        flags = ["--remote-debugging-pipe", "--no-sandbox", "--disable-gpu"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}"]
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec chromium-headless-shell "$@" 3<&0 4>&1 >&2', "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._ids, self._unread, self._events, self._tab = itertools.count(), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self._tab = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Log", "Network", "Page", "Runtime"):
            self.call(f"{domain}.enable")
        throttling = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        self.call("Network.emulateNetworkConditions", offline=True, **throttling)

    def close(self):
        self._process.communicate(timeout=30)  # It quits when its pipe closes.

    def call(self, method, **params):
        number = next(self._ids)
        order = {"id": number, "method": method, "params": params, **self._tab}
        self._process.stdin.write(json.dumps(order).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._read()).get("id") != number:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, file, width=1200):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        self._events.clear()
        self.call("Page.navigate", url=file.absolute().as_uri())
        while not self._heard("Page.loadEventFired"):
            self._read()
        self.run("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")

    def run(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def complaints(self):
        """All that the console has shown since the page was opened."""
        return self._heard("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")

    def requests(self):
        return [event["request"]["url"] for event in self._heard("Network.requestWillBeSent")]

    def _heard(self, *methods):
        return [event["params"] for event in self._events if event.get("method") in methods]

    def _read(self):
        while b"\0" not in self._unread:
            piece = self._process.stdout.read1()
            assert piece, "Chromium has quit"
            self._unread += piece
        message, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(message))
        return self._events[-1]
