"""The attributes that Runme puts after a fence's language, as JSON or as NAME=VALUE."""

import re
import shlex

_ATTRIBUTE = re.compile(r"""(\w+)"?\s*[:=]\s*(?:"([^"]*)"|'([^']*)'|([^\s,}]+))""")
_EXPORT = re.compile(r"""^export (\w+)=("[^"$`\\\n]*"|'[^'\n]*'|[^"'$`\\;&|#=<\n]*)$""", re.MULTILINE)
_YES, _NO = ("true", "yes", "always", "1"), ("false", "no", "never", "0")


class Cell:
    def __init__(self, info: str) -> None:
        pairs = _ATTRIBUTE.findall(info.partition("{")[2])
        self._given = {name.lower(): "".join(value) for name, *value in pairs}

    @property
    def name(self) -> str:
        return self._given.get("name", "")

    @property
    def interpreter(self) -> str:
        return self._given.get("interpreter", "")

    @property
    def is_ignored(self) -> bool:
        return self._is("ignore", _YES) or self._is("transform", _NO)

    @property
    def is_manual(self) -> bool:
        return self._is("excludefromrunall", _YES)

    def for_shell(self, script: str) -> str:
        asks = self._given.keys() & {"id", "name", "promptenv"}
        if asks and not self._is("promptenv", _NO) and not self._is("skipprompts", _YES):
            script = _EXPORT.sub(_answered, script)
        return self._placed(script)

    def for_interpreter(self, program: str) -> str:
        return self._placed(f"{self.interpreter} <(printf '%s\\n' {shlex.quote(program.strip())})")

    def _placed(self, script: str) -> str:
        if folder := self._given.get("cwd"):
            script = (
                f"pushd {shlex.quote(folder)} >/dev/null\n[ $? = 0 ] || return\n{script}\npopd >/dev/null"
            )
        return f"{{\n{script}\n}} &" if self._is("background", _YES) else script

    def _is(self, attribute: str, answers: tuple[str, ...]) -> bool:
        return self._given.get(attribute, "").lower() in answers


def _answered(export: re.Match[str]) -> str:
    """Runme asks for an exported value. Unquoted words are its question, and anything else is a default."""
    name, value = export[1], export[2].strip()
    if " " in value and value[0] not in "'\"":
        return f': "${name}" # {value}'
    return f"export {name}=${{{name}:-{value}}}"
