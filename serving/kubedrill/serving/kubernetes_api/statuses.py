"""The API's refusals, which clients read as a Status."""

from kubedrill.formats.documents import Json
from kubedrill.serving.loopback import HttpReply

_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    405: "MethodNotAllowed",
    422: "Invalid",
    500: "InternalError",
    503: "ServiceUnavailable",
    504: "Timeout",
}


class ApiRefusal(Exception):
    def __init__(self, code: int, message: str, **details: object) -> None:
        super().__init__(message)
        self._code, self._details = code, {name: value for name, value in details.items() if value}

    def reply(self) -> HttpReply:
        status: Json = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
        status |= {"message": str(self), "reason": _REASONS[self._code], "code": self._code}
        return HttpReply.of(status | ({"details": self._details} if self._details else {}), self._code)


def no_such_path() -> ApiRefusal:
    return ApiRefusal(404, "the server could not find the requested resource")


def whole_number(text: str) -> int | None:
    """Of a field of the query, which is empty if it was not given."""
    try:
        return int(text) if text else None
    except ValueError as error:
        raise ApiRefusal(400, f'strconv.ParseInt: parsing "{text}": invalid syntax') from error
