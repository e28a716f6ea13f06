"""Rules for the source that import-linter cannot check."""

import ast
import re
import subprocess
import sys
from collections import Counter, defaultdict
from importlib.metadata import packages_distributions

from packaging.utils import canonicalize_name

from tests.support import CHECKOUT

SOURCE = sorted(CHECKOUT.glob("[a-z]*/kubedrill/**/*.py"))


def test_no_package_holds_over_a_fifth_of_the_source():
    lines = Counter()
    for file in SOURCE:
        lines[file.relative_to(CHECKOUT).parts[0]] += len(file.read_text().splitlines())
    assert len(lines) > 5
    assert {name: size for name, size in lines.items() if size > lines.total() / 5} == {}


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for file in SOURCE:
        for node in ast.parse(file.read_text()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(file.relative_to(CHECKOUT)))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_the_operators_program_needs_only_what_its_image_holds():
    lock = (CHECKOUT / "cluster/kubedrill/cluster/locks/wheels/operator-libraries.lock").read_text()
    held = {"kubedrill", *re.findall(r"^([\w-]+)==", lock, re.MULTILINE)}
    absent = [
        module
        for module, packages in packages_distributions().items()
        if not held & {canonicalize_name(package) for package in packages}
        and module not in sys.stdlib_module_names
    ]
    assert "typer" in absent
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); import kubedrill.operator.service"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
