"""Solves each environment of environments.yaml and pins it by file name and hash."""

import asyncio

import rattler
import yaml

from kubedrill.cluster import tools

# The oldest glibc that the tools may ask for. It is also the one in the images.
SYSTEM = {"__glibc": "2.28", "__linux": "5.4", "__unix": "0"}


async def main() -> None:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in SYSTEM.items()
    ]
    gateway = rattler.Gateway()
    for environment, specs in yaml.safe_load((tools.LOCKS / "environments.yaml").read_bytes()).items():
        records = await rattler.solve(
            ["conda-forge"], specs, gateway, [rattler.Subdir(tools.SUBDIR), "noarch"], virtual_packages=system
        )
        lines = sorted(
            f"{record.subdir}/{record.file_name} {(record.sha256 or b'').hex()} "
            f"{'python' if record.noarch.python else '-'}\n"
            for record in records
        )
        tools.lock_file(environment).parent.mkdir(exist_ok=True)
        tools.lock_file(environment).write_text("".join(lines))
        print(f"{environment}: {len(lines)} packages")


asyncio.run(main())
