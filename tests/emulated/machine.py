"""A virtual machine that boots Debian's kernel under QEMU's emulation, with cgroup v2 and no network.

It sees this machine's files, and what it writes stays on a disk of its own. Commands reach it as files in a
shared folder.
"""

import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from kubedrill.cluster.embedded.layout import SYSTEM_PATH
from tests.support.skips import skip_for_want_of

INIT = Path(__file__).with_name("init.sh")
_MODULES = ("virtio_pci", "virtio_blk", "9pnet_virtio", "9p", "crc32c_generic", "ext4", "overlay")


class Machine:
    def __init__(self, process, folder):
        self._process, self._folder, self._numbers = process, folder, count(1)

    def run(self, script, minutes=10):
        """What a bash script prints there, as root. It must succeed."""
        job = self._folder / "jobs" / str(next(self._numbers))
        job.with_suffix(".new").write_text(script)
        job.with_suffix(".new").rename(job.with_suffix(".sh"))
        deadline, output = time.monotonic() + 60 * minutes, job.with_suffix(".out")
        while not (status := job.with_suffix(".status")).exists():
            if self._process.poll() is not None or time.monotonic() > deadline:
                files = [path for path in (self._folder / "console", output) if path.exists()]
                raise AssertionError("".join([f"{script} did not end\n", *(_tail(path) for path in files)]))
            time.sleep(0.5)
        assert status.read_text().strip() == "0", f"{script}\n{_tail(output)}"
        return output.read_text(errors="replace")


@contextmanager
def booted(folder, contents=None):
    """Its disk starts with the files in `contents`, which would take it minutes to copy."""
    root, release = _kernel(folder)
    (folder / "jobs").mkdir()
    with (folder / "disk").open("wb") as disk:
        disk.truncate(16 << 30)
    filled = ["-d", contents] if contents else []
    _output("mkfs.ext4", "-q", "-O", "^has_journal", "-E", "lazy_itable_init", *filled, folder / "disk")
    shared = "local,security_model=none,multidevs=remap"
    command = [
        *(
            _program("qemu-system-x86_64"),
            "-accel",
            "tcg,thread=multi",
            "-cpu",
            "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+aes",
        ),
        *("-smp", "2", "-m", "6G", "-nic", "none", "-display", "none", "-no-reboot"),
        *(
            "-serial",
            f"file:{folder}/console",
            "-drive",
            f"file={folder}/disk,format=raw,if=virtio,cache=unsafe",
        ),
        *("-virtfs", f"{shared},path=/,mount_tag=host,readonly=on"),
        *("-virtfs", f"{shared},path={folder}/jobs,mount_tag=jobs"),
        *("-kernel", root / f"boot/vmlinuz-{release}", "-initrd", _initramfs(folder, root, release)),
        *("-append", f"console=ttyS0 quiet panic=-1 mitigations=off MODULES={root}/lib/modules"),
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            yield Machine(process, folder)
        finally:
            process.kill()
            (folder / "disk").unlink()


def _kernel(folder):
    """It is unpacked and not installed, so that this machine's /boot stays as it is."""
    (package,) = re.findall(
        r"Depends: (linux-image-\S+)", _output("apt-cache", "depends", "linux-image-amd64")
    )
    _output("apt-get", "download", "-qq", package, cwd=folder)
    _output("dpkg-deb", "--extract", next(folder.glob("*.deb")), root := folder / "kernel")
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    (modules,) = (root / "lib/modules").iterdir()
    _output("depmod", "--basedir", root, modules.name)
    return root, modules.name


def _initramfs(folder, root, release):
    (tree := folder / "initramfs").mkdir()
    needed = _output(
        "modprobe", "--dirname", root, "--set-version", release, "--show-depends", "--all", *_MODULES
    )
    for place, module in enumerate(dict.fromkeys(re.findall(r"^insmod (\S+)", needed, re.MULTILINE))):
        shutil.copy(module, tree / f"{place:02}-{Path(module).name}")
    shutil.copy(_program("busybox"), tree / "busybox")
    shutil.copyfile(INIT, tree / "init").chmod(0o755)
    names = "\n".join(path.name for path in tree.iterdir())
    _output(
        "busybox",
        "cpio",
        "-o",
        "-H",
        "newc",
        "-F",
        archive := folder / "initramfs.cpio",
        input=names,
        cwd=tree,
    )
    return archive


def _program(name):
    return shutil.which(name, path=SYSTEM_PATH) or skip_for_want_of(f"{name}, from Debian")


def _output(name, *arguments, **options):
    return subprocess.check_output([_program(name), *arguments], text=True, **options)


def _tail(path):
    return path.read_text(errors="replace")[-4000:]
