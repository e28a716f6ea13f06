"""Solves each entry of environments.yaml and pins it by name, version and hash."""

import asyncio
import subprocess

import rattler
import uv
import yaml

from kubedrill.cluster import tools

# The oldest systems that the tools may ask for. This glibc is also the one in the images.
SYSTEMS = {
    "linux": {"__glibc": "2.28", "__linux": "5.4", "__unix": "0"},
    "osx": {"__osx": "13.0", "__unix": "0"},
}


async def lock_conda(subdir: str, environments: dict[str, list[str]]) -> None:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in SYSTEMS[subdir.split("-")[0]].items()
    ]
    gateway = rattler.Gateway()
    for environment, specs in environments.items():
        records = await rattler.solve(
            ["conda-forge"], specs, gateway, [rattler.Subdir(subdir), "noarch"], virtual_packages=system
        )
        lines = sorted(
            f"{record.subdir}/{record.file_name} {(record.sha256 or b'').hex()} "
            f"{'python' if record.noarch.python else '-'}\n"
            for record in records
        )
        tools.lock_file(environment, subdir).parent.mkdir(exist_ok=True)
        tools.lock_file(environment, subdir).write_text("".join(lines))
        print(f"{subdir}/{environment}: {len(lines)} packages")


def lock_wheels(name: str, requirements: list[str]) -> None:
    pinned = subprocess.check_output(
        [
            *(uv.find_uv_bin(), "pip", "compile", "-", *tools.wheel_options("amd64")),
            *("--generate-hashes", "--no-header", "--no-annotate"),
        ],
        input="\n".join(requirements).encode(),
    )
    tools.lock_file(name, tools.WHEELS).write_bytes(pinned)
    print(f"{tools.WHEELS}/{name}: {pinned.count(b'==')} packages")


wanted = yaml.safe_load((tools.LOCKS / "environments.yaml").read_bytes())
for entry in wanted["conda"].items():
    asyncio.run(lock_conda(*entry))
for entry in wanted["wheels"].items():
    lock_wheels(*entry)
