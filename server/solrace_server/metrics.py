"""Prometheus metrics, on a port of their own."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from solrace.errors import BadInput
from solrace.protocol import Phase
from solrace_server.hub import Hub


class _HubCollector(Collector):
    """Reads what the hub counts anyway, so a move costs nothing extra."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def collect(self) -> Iterator[Metric]:
        hub = self._hub
        yield GaugeMetricFamily("solrace_connections", "Open connections", len(hub.links))
        yield CounterMetricFamily("solrace_moves", "Moves journalled", hub.journal.written)
        yield CounterMetricFamily("solrace_races", "Races finished", hub.finished)
        yield GaugeMetricFamily("solrace_deals_awaited", "Proofs awaited", len(hub.dealer.orders))
        yield GaugeMetricFamily("solrace_store_failing", "1 while writes fail", hub.courier.failed)
        rooms = GaugeMetricFamily("solrace_rooms", "Open rooms", labels=["phase"])
        phases = Counter(channel.room.phase for channel in list(hub.channels.values()))
        for phase in get_args(Phase):
            rooms.add_metric([phase], phases[phase])
        yield rooms


def serve_metrics(hub: Hub, host: str, port: int) -> tuple[int, Callable[[], None]]:
    """The port that it listens on, and how to stop it."""
    registry = CollectorRegistry()
    registry.register(_HubCollector(hub))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        text = f"Cannot serve metrics on {host}:{port} ({error.strerror})"
        raise BadInput(f"{text}; check metrics_host and metrics_port") from None

    def stop() -> None:
        server.shutdown()
        server.server_close()

    return server.server_port, stop
