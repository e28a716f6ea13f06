"""One service's telemetry: traces over OTLP, metrics for Prometheus, and logs on standard output."""

import json
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.id_generator import IdGenerator
from prometheus_client import CollectorRegistry, Histogram, disable_created_metrics

tracer = trace.get_tracer("shop")
log = logging.getLogger("shop")
metrics = CollectorRegistry()

disable_created_metrics()  # type: ignore[no-untyped-call]
request_duration = Histogram(
    "http_server_request_duration_seconds",
    "",
    ["http_response_status_code"],
    buckets=[0.025, 0.1, 0.25, 1, 2.5, 10],
    registry=metrics,
)


def start(ids: IdGenerator | None = None) -> None:
    resource = Resource.create({"service.version": os.environ["APP_VERSION"]})
    traces = TracerProvider(resource=resource, id_generator=ids, meter_provider=NoOpMeterProvider())
    traces.add_span_processor(BatchSpanProcessor(_Exporter()))
    trace.set_tracer_provider(traces)

    output = logging.StreamHandler(sys.stdout)
    output.setFormatter(_JsonLines())
    logging.basicConfig(level=os.environ.get("LOG_LEVEL", "INFO"), handlers=[output])


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


class _Exporter(SpanExporter):
    """OpenTelemetry's own goes through `requests`, which costs a tenth of a service's CPU time."""

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        address = urlsplit(os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"]).netloc
        timeout = float(os.environ["OTEL_EXPORTER_OTLP_TIMEOUT"])
        body = encode_spans(spans).SerializePartialToString()
        try:
            with closing(HTTPConnection(address, timeout=timeout)) as collector:
                collector.request("POST", "/v1/traces", body, {"Content-Type": "application/x-protobuf"})
                collector.getresponse().read()
        except (OSError, HTTPException) as error:
            log.error("Failed to export span batch: %s", describe(error))
            return SpanExportResult.FAILURE
        return SpanExportResult.SUCCESS


class _JsonLines(logging.Formatter):
    """With OpenTelemetry's names for levels and fields."""

    def format(self, record: logging.LogRecord) -> str:
        level = "WARN" if record.levelno == logging.WARNING else record.levelname
        fields = {"level": level, "message": super().format(record)}
        if record.exc_info and (error := record.exc_info[1]):
            fields |= {
                "exception.type": type(error).__name__,
                "exception.message": str(error),
                "exception.stacktrace": "".join(traceback.format_exception(error)),
            }
        if (span := trace.get_current_span().get_span_context()).is_valid:
            fields |= {"trace_id": f"{span.trace_id:032x}", "span_id": f"{span.span_id:016x}"}
        return json.dumps(fields)
