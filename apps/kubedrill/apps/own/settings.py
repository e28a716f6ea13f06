"""Where a workload's settings are written down, and the edits that would change them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from kubedrill.apps.own.fitting import readable
from kubedrill.apps.own.references import references
from kubedrill.formats.documents import Json


@dataclass(frozen=True)
class Setting:
    text: str
    holder: Json  # The workload itself, or a ConfigMap or a Secret.
    patch: Callable[[str], Json] | None = None  # What would give it another text.
    variable: str | None = None  # Its name, if the main container gets it as a variable through `envFrom`.

    def edit(self, text: str) -> Json:
        assert self.patch
        return {
            "object": f"{self.holder['kind']}/{self.holder['metadata']['name']}",
            "patch": self.patch(text),
        }


@dataclass(frozen=True)
class _Engine:
    port: int
    programs: tuple[str, ...]
    files: tuple[str, ...]  # How the names of its configuration files end.
    line: str
    arguments: Callable[[str, str], list[str]]


ENGINES = {
    "postgres": _Engine(
        5432, ("postgres",), ("postgresql.conf",), "{} = {}", lambda name, value: ["-c", f"{name}={value}"]
    ),
    "mysql": _Engine(
        3306, ("mysqld", "mariadbd"), (".cnf",), "[mysqld]\n{}={}", lambda name, value: [f"--{name}={value}"]
    ),
    "redis": _Engine(
        6379,
        ("redis-server", "valkey-server"),
        ("redis.conf", "valkey.conf"),
        "{} {}",
        lambda name, value: [f"--{name}", *value.split()],
    ),
}


def main_container(workload: Json) -> Json:
    containers: list[Json] = workload["spec"]["template"]["spec"]["containers"]
    return next((one for one in containers if one["name"] == workload["metadata"]["name"]), containers[0])


def settings_of(workload: Json, objects: list[Json]) -> Iterator[Setting]:
    """Those of its main containers come first, since an init container may only wait for an address."""
    pod = workload["spec"]["template"]["spec"]
    for container in pod["containers"]:
        yield from _in_container(workload, container)
    prefixes = {
        one["configMapRef"]["name"]: one.get("prefix", "")
        for one in main_container(workload).get("envFrom", [])
        if "configMapRef" in one
    }
    known = {(item["kind"], item["metadata"]["name"]): item for item in objects}
    for kind in ("ConfigMap", "Secret"):
        for reference in references(workload, kind):
            item = known.get((kind, name := reference["name"]), {})
            for key, text in (readable(item) if kind == "Secret" else item.get("data", {})).items():
                if reference.get("key", key) != key:
                    continue
                if kind == "Secret":
                    yield Setting(text, item)
                else:
                    variable = prefixes[name] + key if name in prefixes else None
                    yield Setting(str(text), item, partial(_data, key), variable)
    for container in pod.get("initContainers", []):
        yield from (Setting(one.text, workload) for one in _in_container(workload, container))


def reconfiguration(store: Json, engine: str, objects: list[Json]) -> Callable[[Json], Json] | None:
    """What gives the edit for some settings of a data store: to its file, or else to its arguments."""
    known, container = ENGINES[engine], main_container(store)
    mounted = (one for one in references(store, "ConfigMap") if "key" not in one)
    names = {one["name"] for one in mounted}
    files = [
        Setting(str(text), item, partial(_data, key))
        for item in objects
        if item["kind"] == "ConfigMap" and item["metadata"]["name"] in names
        for key, text in item.get("data", {}).items()
        if key.endswith(known.files)
    ]

    def in_file(settings: Json) -> Json:
        lines = [known.line.format(name, value) for name, value in settings.items()]
        return files[0].edit("\n".join([files[0].text.rstrip("\n"), *lines, ""]))

    def in_arguments(settings: Json) -> Json:
        more = [word for name, value in settings.items() for word in known.arguments(name, str(value))]
        patch = _container(container["name"], args=[*container.get("args", []), *more])
        return {"object": f"{store['kind']}/{store['metadata']['name']}", "patch": patch}

    # The official images hand their arguments to the server. Bitnami's would run them instead of it.
    program = PurePosixPath(str(container.get("command", known.programs)[0])).name
    takes_arguments = program in known.programs and "bitnami" not in container["image"]
    return in_file if files else in_arguments if takes_arguments else None


def mounted_files(workload: Json, objects: list[Json]) -> list[Json]:
    """The files from ConfigMaps that it asks for by name, each with `config` and `key`."""
    pod, container = workload["spec"]["template"]["spec"], main_container(workload)
    mounts = {one["name"]: one for one in container.get("volumeMounts", [])}
    said = " ".join(one.text for one in _in_container(workload, container))
    return [
        {"config": item["metadata"]["name"], "key": key}
        for volume in pod.get("volumes", [])
        if (mount := mounts.get(volume["name"])) and "configMap" in volume
        for item in objects
        if (item["kind"], item["metadata"]["name"]) == ("ConfigMap", volume["configMap"]["name"])
        for key in item.get("data", {})
        if mount.get("subPath") == key or re.search(rf"/{re.escape(key)}(?![\w.-])", said)
    ]


def _in_container(workload: Json, container: Json) -> Iterator[Setting]:
    name = container["name"]
    for field in ("command", "args"):
        words = container.get(field, [])
        for place, word in enumerate(words):
            yield Setting(str(word), workload, partial(_word, name, field, words, place))
    for variable in container.get("env", []):
        yield Setting(str(variable.get("value", "")), workload, partial(_variable, name, variable["name"]))


def _data(key: str, text: str) -> Json:
    return {"data": {key: text}}


def _word(container: str, field: str, words: list[str], place: int, text: str) -> Json:
    return _container(container, **{field: [*words[:place], text, *words[place + 1 :]]})


def _variable(container: str, name: str, text: str) -> Json:
    return _container(container, env=[{"name": name, "value": text}])


def _container(name: str, **fields: object) -> Json:
    return {"spec": {"template": {"spec": {"containers": [{"name": name, **fields}]}}}}
