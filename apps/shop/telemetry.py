"""OpenTelemetry for one service: traces over OTLP, metrics for Prometheus, and logs on standard output."""

import json
import logging
import os

from opentelemetry import metrics, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk._logs import LoggerProvider, LoggingHandler, ReadableLogRecord
from opentelemetry.sdk._logs.export import ConsoleLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.metrics import AlwaysOffExemplarFilter, MeterProvider
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import IdGenerator

tracer = trace.get_tracer("shop")
meter = metrics.get_meter("shop")
log = logging.getLogger("shop")

request_duration = meter.create_histogram(
    "http.server.request.duration", "s", explicit_bucket_boundaries_advisory=[0.025, 0.1, 0.25, 1, 2.5, 10]
)


def start(ids: IdGenerator | None = None) -> None:
    resource = Resource.create({"service.version": os.environ["APP_VERSION"]})
    traces = TracerProvider(resource=resource, id_generator=ids, meter_provider=metrics.NoOpMeterProvider())
    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(traces)

    reader = PrometheusMetricReader(disable_target_info=True)
    metrics.set_meter_provider(MeterProvider([reader], resource, AlwaysOffExemplarFilter()))

    logs = LoggerProvider(resource)
    logs.add_log_record_processor(SimpleLogRecordProcessor(ConsoleLogRecordExporter(formatter=_line)))
    logging.basicConfig(
        level=os.environ.get("LOG_LEVEL", "INFO"),
        format="%(message)s",
        handlers=[LoggingHandler(logger_provider=logs)],
    )


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _line(entry: ReadableLogRecord) -> str:
    record = entry.log_record
    fields = {key: value for key, value in (record.attributes or {}).items() if not key.startswith("code.")}
    if record.trace_id:
        fields |= {"trace_id": f"{record.trace_id:032x}", "span_id": f"{record.span_id:016x}"}
    return json.dumps({"level": record.severity_text, "message": record.body, **fields}, default=str) + "\n"
