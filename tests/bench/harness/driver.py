"""One session of bench-driver. native/workloads.hpp says what each order does."""

import json
import subprocess

from harness.lab import end

UNLIMITED = 10**9


class Driver:
    def __init__(self, lab, arguments, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = lab.start([lab.programs.driver, *arguments], cwd=folder, **pipes)
        self.launch()

    def launch(self):
        figures = self.order("launch")
        self.pid = figures["pid"]
        return figures

    def flood(self, window, calls=UNLIMITED, milliseconds=UNLIMITED):
        return self.order("flood", window, calls, milliseconds)

    def probe_during(self, action):
        """Returns the probe's figures, and what `action` returns."""
        self._send("probe")
        try:
            outcome = action()
        finally:
            self._send()
        return self._read(), outcome

    def order(self, *words):
        self._send(*words)
        return self._read()

    def close(self):
        end(self._process)

    def _send(self, *words):
        print(*words, file=self._process.stdin, flush=True)

    def _read(self):
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"this failed: {' '.join(map(str, self._process.args))}")
        return json.loads(line)
