"""A real schema registry, in memory. Maven fetches it once."""

import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from starsieve_agents.stack.programs import COPY_JARS, kafka_jars, require
from starsieve_agents.stack.server import LOOPBACK, Server

VERSION = "2.3.1.Final"
API = "/apis/ccompat/v6"  # where it answers as Confluent's does


class Apicurio(Server):
    name = "Apicurio Registry"

    def __init__(self, folder):
        super().__init__(folder, None)
        self.url = f"http://{LOOPBACK}:{self.port}{API}"

    def _prepare(self):
        home = kafka_jars().with_name(f"apicurio-{VERSION}")
        if not home.exists():
            with TemporaryDirectory(dir=home.parent) as scratch:
                artifact = f"-Dartifact=io.apicurio:apicurio-registry-app:{VERSION}:tar.gz:all"
                copy = [COPY_JARS.removesuffix("-dependencies"), artifact, f"-DoutputDirectory={self.folder}"]
                subprocess.run([require("mvn"), "-q", "-B", *copy], cwd=scratch, check=True)
                with tarfile.open(next(self.folder.glob("*.tar.gz"))) as archive:
                    archive.extractall(f"{scratch}/unpacked", filter="data")
                Path(scratch, "unpacked").rename(home)
        flags = ["-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        listen = [f"-Dquarkus.http.host={LOOPBACK}", f"-Dquarkus.http.port={self.port}"]
        return [require("java"), *flags, *listen, "-jar", str(home / f"apicurio-registry-app-{VERSION}-runner.jar")]

    def _is_ready(self, output):
        return "Using In Memory" in output and "Listening on" in output
