"""A program on a real pseudo-terminal, whose screen is kept by a terminal emulator."""

import fcntl
import os
import select
import struct
import termios

import pyte

from waiting import until


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, project, *argv, columns=100, env=None, **options):
        self.master, self.slave = os.openpty()
        self.screen = pyte.Screen(columns, 300)
        self.stream = pyte.ByteStream(self.screen)
        self.bytes = b""
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", 300, columns, 0, 0))
        self.first_modes = self.modes()
        ends = {"stdin": self.slave, "stdout": self.slave, "stderr": self.slave, **options}
        env = {"TERM": "xterm", **(env or {})}
        self.program = project.launch(*argv, env=env, preexec_fn=take_terminal, **ends)

    def modes(self):
        return termios.tcgetattr(self.slave)

    def pump(self, timeout=0):
        while select.select([self.master], [], [], timeout)[0]:
            data = os.read(self.master, 1 << 16)
            self.bytes += data
            self.stream.feed(data)
            timeout = 0

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.cursor.y + 1))
        columns = range(self.screen.columns)
        return "\n".join("".join(row[x].data for x in columns).rstrip() for row in rows)

    def until(self, condition, what):
        try:
            return until(condition, what, self.pump)
        except AssertionError as error:
            raise AssertionError(f"{error}; the screen has:\n{self.text}") from None

    def expect(self, text, count=1):
        self.until(lambda: self.text.count(text) >= count, f"{count} of {text!r}")

    def expect_end(self, text):
        self.until(lambda: self.text.endswith(text), f"the screen to end with {text!r}")

    def type(self, keys):
        os.write(self.master, keys.encode())

    def wait(self):
        self.until(lambda: self.program.popen.poll() is not None, "it to exit")
        self.pump()
        return self.program.popen.returncode

    def close(self):
        for end in (self.master, self.slave):
            if end is not None:
                os.close(end)
        self.master = self.slave = None
