"""Prometheus metrics, on a port of their own."""

from collections import Counter
from collections.abc import Callable, Iterator, Sized
from typing import get_args

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from solrace.errors import BadInput
from solrace.protocol import Phase
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services


class ServerMetrics(Collector):
    """Reads what the server counts anyway, so a move costs nothing extra."""

    def __init__(
        self, connections: Sized, rooms: Registry, services: Services, trouble: Callable[[], str]
    ) -> None:
        self._connections, self._rooms, self._services = connections, rooms, services
        self._trouble = trouble

    def collect(self) -> Iterator[Metric]:
        gauge, counter, services = GaugeMetricFamily, CounterMetricFamily, self._services
        yield gauge("solrace_connections", "Open connections", len(self._connections))
        yield counter("solrace_moves", "Moves journalled", services.journal.written)
        yield counter("solrace_races", "Races finished", services.archive.saved)
        yield gauge("solrace_deals_awaited", "Proofs awaited", services.dealer.waiting)
        yield gauge("solrace_store_failing", "1 while /healthz fails", bool(self._trouble()))
        rooms = gauge("solrace_rooms", "Open rooms", labels=["phase"])
        phases = Counter(runner.room.phase for runner in self._rooms)
        for phase in get_args(Phase):
            rooms.add_metric([phase], phases[phase])
        yield rooms


class _Named(Collector):
    """Says which of several servers each sample is from."""

    def __init__(self, collector: Collector, name: str) -> None:
        self._collector, self._label = collector, {"server": name} if name else {}

    def collect(self) -> Iterator[Metric]:
        for metric in self._collector.collect():
            metric.samples = [s._replace(labels=s.labels | self._label) for s in metric.samples]
            yield metric


def serve_metrics(
    metrics: ServerMetrics, name: str, host: str, port: int
) -> tuple[int, Callable[[], None]]:
    """The port that it listens on, and how to stop it."""
    registry = CollectorRegistry()
    for collector in metrics, ProcessCollector(registry=None):
        registry.register(_Named(collector, name))
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        text = f"Cannot serve metrics on {host}:{port} ({error.strerror})"
        raise BadInput(f"{text}; check metrics_host and metrics_port") from None

    def stop() -> None:
        server.shutdown()
        server.server_close()

    return server.server_port, stop
