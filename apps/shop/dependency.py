"""What all calls to other services and to stores have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.trace import Span, SpanKind, StatusCode
from prometheus_client import Counter

from shop.telemetry import describe, log, metrics, tracer

# No connection is reused for longer, so that traffic follows changes of endpoints and policy.
CONNECTION_SECONDS = 5

_calls = Counter("dependency_calls", "", ["peer", "outcome"], registry=metrics)


class Unavailable(Exception):
    """A dependency did not do its part."""


@contextmanager
def calling(peer: str, operation: str, failures: tuple[type[Exception], ...]) -> Iterator[Span]:
    with tracer.start_as_current_span(
        operation, kind=SpanKind.CLIENT, record_exception=False, set_status_on_exception=False
    ) as span:
        span.set_attribute("peer.service", peer)
        try:
            yield span
        except failures as error:
            span.set_status(StatusCode.ERROR, describe(error))
            span.set_attribute("error.type", type(error).__name__)
            _calls.labels(peer, "error").inc()
            log.warning("call to %s failed: %s", peer, describe(error))
            raise Unavailable(f"{peer} is unavailable") from error
        _calls.labels(peer, "ok").inc()
