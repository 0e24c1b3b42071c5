"""The real engines, each with a store of its own that holds one image."""

import os
import subprocess
import tarfile
from pathlib import Path

from processes import Process
from waiting import PATIENCE, until

IMAGE = "localhost/server"
IS_EMULATED = os.environ.get("MCPVISOR_TEST_MACHINE") == "emulated"
USER = 1000


class Engine:
    program = None
    uid = 0
    has_network = False

    def __init__(self, name="engine"):
        self.folder = Path("/tmp") / name
        self.folder.mkdir()
        os.chown(self.folder, self.uid, self.uid)
        self.env = self.prepare()
        self.ask("import", self.pack_image(), IMAGE)

    def pack_image(self):
        path = self.folder / "image.tar"
        with tarfile.open(path, "w") as image:
            image.add("/bin/busybox", "bin/busybox")
            image.add(Path(__file__).with_name("server"), "server")
            for name in "sh", "sleep", "hostname", "touch":
                link = tarfile.TarInfo(f"bin/{name}")
                link.type, link.linkname = tarfile.SYMTYPE, "busybox"
                image.addfile(link)
        return path

    def attempt(self, *words):
        return subprocess.run(
            [self.program, *words],
            env={"PATH": os.environ["PATH"], "HOME": str(self.folder), **self.env},
            cwd="/",
            user=self.uid,
            group=self.uid,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def ask(self, *words):
        done = self.attempt(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def running(self):
        return set(self.ask("ps", "--quiet").split())

    def all(self):
        return set(self.ask("ps", "--quiet", "--all").split())

    def command(self, *options, habit="stubborn", timeout=1):
        """The words that start the server."""
        options = "--pull", "never", "--stop-timeout", str(timeout), *options
        return [self.program, "run", "-i", *options, IMAGE, "/server", habit]


class Podman(Engine):
    program = "podman"

    def prepare(self):
        network, driver = ("slirp4netns", "overlay") if self.has_network else ("none", "vfs")
        (self.folder / "containers.conf").write_text(
            f'[containers]\ncgroups = "disabled"\nnetns = "{network}"\ndefault_ulimits = []\n'
            '[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\nruntime = "crun"\n'
        )
        (self.folder / "storage.conf").write_text(
            f'[storage]\ndriver = "{driver}"\ngraphroot = "{self.folder}/store"\n'
            f'runroot = "{self.folder}/state"\n'
            '[storage.options.overlay]\nmount_program = "/usr/bin/fuse-overlayfs"\n'
        )
        return {
            "CONTAINERS_CONF": f"{self.folder}/containers.conf",
            "CONTAINERS_STORAGE_CONF": f"{self.folder}/storage.conf",
            "XDG_RUNTIME_DIR": str(self.folder),
            "XDG_DATA_HOME": str(self.folder),
        }


class Rootless(Podman):
    uid = USER
    has_network = IS_EMULATED  # only there may a user open /dev/net/tun and /dev/fuse

    @property
    def pause_file(self):
        return self.folder / "libpod/tmp/pause.pid"

    def pause(self):
        return Process.of(int(self.pause_file.read_text()))


class Docker(Engine):
    program = "docker"

    def prepare(self):
        assert IS_EMULATED, "dockerd would change this machine's cgroups"
        self.env = {"DOCKER_HOST": f"unix://{self.folder}/socket"}
        options = "--bridge=none", "--iptables=false", "--storage-driver=vfs"
        with open(self.folder / "log", "w") as log:
            subprocess.Popen(
                ["dockerd", "--host", self.env["DOCKER_HOST"], *options], stdout=log, stderr=log
            )
        until(lambda: self.attempt("ps").returncode == 0, "dockerd to answer")
        return self.env


ENGINES = {"podman": Podman, "rootless": Rootless, "docker": Docker}
