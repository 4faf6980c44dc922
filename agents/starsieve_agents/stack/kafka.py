"""One Apache Kafka node, as broker and KRaft controller."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

from starsieve_agents.stack.programs import StackError, kafka_jars, require
from starsieve_agents.stack.server import LOOPBACK, Server, free_port

# A quick start and a small footprint matter more here than peak throughput.
JAVA_FLAGS = [
    "-Xmx768m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",  # it says when the node is up
]

ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 2,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "num.network.threads": 2,
    "num.io.threads": 2,
    "log.cleaner.dedupe.buffer.size": 16 * 2**20,
    # After a kill, the node may register again only once its earlier session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 6000,
}


class LocalKafka(Server):
    """`settings` are broker properties. `listeners` maps the names of further listeners to their protocols.

    Classes in the subfolder `plugins` are on its class path.
    """

    name = "Kafka"

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        settings: Mapping[str, object] | None = None,
        listeners: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(folder, port)
        self.settings = dict(settings or {})
        self._protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **(listeners or {})}
        self.addresses = {name: f"{LOOPBACK}:{free_port()}" for name in self._protocols}
        self.address = self.addresses["PLAINTEXT"] = f"{LOOPBACK}:{self.port}"

    def _prepare(self) -> list[str]:
        java = [require("java"), *JAVA_FLAGS, "-cp", f"{kafka_jars()}/*{os.pathsep}plugins"]
        properties = self.folder / "server.properties"
        properties.write_text("".join(f"{key}={value}\n" for key, value in self._properties().items()))
        if not (self.folder / "data" / "meta.properties").exists():
            command = [*java, "kafka.tools.StorageTool", "format", "-t", uuid4().hex[:22], "-c", properties.name]
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            if result.returncode:
                raise StackError(f"Kafka could not format its storage:\n{result.stdout}{result.stderr}")
        return [*java, "kafka.Kafka", properties.name]

    def _properties(self) -> dict[str, object]:
        return {
            **ONE_NODE,
            "log.dirs": "data",
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            "listeners": ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in self._protocols.items()),
            **self.settings,
        }

    def _is_ready(self, output: str) -> bool:
        return "Kafka Server started" in output
