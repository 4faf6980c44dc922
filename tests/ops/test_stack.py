import re
import socket
import subprocess
import sys

import pytest

from starsieve_agents.connections.admin import admin_client
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.stack.programs import StackError, require
from starsieve_agents.stack.redis import LocalRedis


def test_the_stack_serves_until_it_is_told_to_stop(tmp_path):
    command = [sys.executable, "-m", "starsieve_agents.stack", "--kafka-port", "0", "--redis-port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as stack:
        try:
            said = stack.stdout.readline() + stack.stdout.readline()
            kafka, redis = re.search(r"--kafka (\S+) --redis redis://(\S+)", said).groups()
            with admin_client(KafkaSettings(kafka)) as admin:
                assert admin.list_topics() == []
            assert RedisSettings(redis).connect().ping()
        finally:
            stack.terminate()
            stack.communicate(timeout=60)
    assert stack.returncode == 0
    for host, port in (kafka.split(":"), redis.split(":")):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((host, port))


def test_a_port_in_use_and_a_failed_start_are_explained(tmp_path, redis_server):
    with pytest.raises(StackError, match=f"port {redis_server.port} is in use"):
        LocalRedis(tmp_path, redis_server.port).start()
    with pytest.raises(StackError, match="no-such-setting"):
        LocalRedis(tmp_path, settings={"no-such-setting": 1}).start()


def script(folder, name, body):
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)


def test_a_missing_program_is_installed_or_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StackError, match=r"Maven is needed: install it and put `mvn` on the PATH"):
        require("mvn")
    script(tmp_path, "brew", "exit 1")
    with pytest.raises(StackError, match="Install it with: brew install maven"):
        require("mvn")
    script(tmp_path, "brew", f'[ "$*" = "install maven" ] && /bin/cp "$0" {tmp_path}/mvn')
    assert require("mvn") == str(tmp_path / "mvn")
