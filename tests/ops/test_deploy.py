"""What can be checked of docker-compose.yml and deploy/ without Docker or Kubernetes."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from ops.commands import rows
from programs import program
from serving import STARSIEVE, Http, environment, eventually
from starsieve_agents.cli import main
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.stack.programs import POM
from starsieve_agents.stack.server import free_port

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
TOKEN = "a-token-for-this-test-only"
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def output(*command, **variables):
    result = subprocess.run(command, cwd=ROOT, env=environment(**variables), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextmanager
def running(command, log, home, **variables):
    with log.open("w") as file:
        variables = environment(HOME=str(home), **variables)
        process = subprocess.Popen(command, stdout=file, stderr=file, cwd=home, env=variables)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def worker_variables():
    return {option.envvar for option in main.get_command(None, "worker").params}


def test_compose_is_valid_and_publishes_on_loopback_only():
    compose = [program("docker-compose")] if shutil.which("docker-compose") else [program("docker"), "compose"]
    if subprocess.run([*compose, "version"], capture_output=True).returncode:
        program("docker-compose")
    services = json.loads(output(*compose, "config", "--format", "json", STARSIEVE_TOKEN=TOKEN))["services"]
    assert services.keys() == {"kafka", "redis", "worker-1", "worker-2", "prometheus", "grafana"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        assert any(volume["type"] == "volume" for volume in service["volumes"])
        assert all(Path(volume["source"]).exists() for volume in service["volumes"] if volume["type"] == "bind")
    assert subprocess.run([*compose, "config"], cwd=ROOT, env=environment(), capture_output=True).returncode != 0


def test_compose_runs_the_kafka_that_the_tests_run_and_no_root():
    assert f"<version>{SERVICES['kafka']['image'].partition(':')[2]}</version>" in POM.read_text()
    assert int(re.findall(r"^USER (\d+)$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)[-1]) > 0


def test_the_image_gets_the_files_that_it_copies_and_installs_the_pinned_versions():
    steps = (DEPLOY / "Dockerfile").read_text()
    copied = {name for names in re.findall(r"^COPY (?!--from)(.*) \S+$", steps, re.MULTILINE) for name in names.split()}
    assert copied == set(re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE))
    assert all("--constraint" in line for line in steps.splitlines() if "pip install" in line)


def test_the_kubernetes_manifests_build():
    built = {
        one["kind"]: one for one in yaml.safe_load_all(output(program("kubectl"), "kustomize", "deploy/kubernetes"))
    }
    (container,) = built["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert built["ConfigMap"]["data"].keys() <= worker_variables()
    assert container["envFrom"] == [
        {"configMapRef": {"name": built["ConfigMap"]["metadata"]["name"]}},
        {"secretRef": {"name": "starsieve"}},
    ]
    assert container["securityContext"]["readOnlyRootFilesystem"] and SERVICES["worker-1"]["read_only"]
    assert container["ports"][0]["containerPort"] == int(built["ConfigMap"]["data"]["STARSIEVE_PORT"])
    assert [container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("liveness", "readiness")] == [
        "/healthz",
        "/readyz",
    ]


def test_alerts_fire_when_they_should():
    assert "SUCCESS" in output(program("promtool"), "test", "rules", "tests/ops/alerts_test.yml")


def test_the_manual_and_the_alerts_name_the_metrics_that_exist():
    def names(text):
        return {name.removesuffix("_bucket") for name in re.findall(r"starsieve_(?!agents|token)\w+", text)}

    offered = names(" ".join(re.findall(r"# TYPE (\S+)", Metrics().render().decode())))
    offered = {name for name in offered if not name.endswith("_created")}
    manual = (ROOT / "docs/operating.md").read_text()
    assert names(manual) == offered
    alerts = (DEPLOY / "prometheus/alerts.yml").read_text()
    assert names(alerts) <= offered
    assert set(re.findall(r"alert: (\w+)", alerts)) == set(re.findall(r"`(Starsieve\w+)`", manual))


@pytest.fixture
def composed_worker(tmp_path, kafka, redis_server, prefix):
    """The address of a worker with Compose's own settings. Only addresses and paths differ."""
    service, port = SERVICES["worker-1"], str(free_port())
    assert service["environment"].keys() <= worker_variables()
    here = {"KAFKA": kafka.address, "REDIS": redis_server.url, "HOST": "127.0.0.1", "PORT": port, "TOKEN": TOKEN}
    (home := tmp_path / "home").mkdir()
    here |= {"LIBRARIES": str(tmp_path / "libraries"), "PREFIX": prefix}
    variables = service["environment"] | {f"STARSIEVE_{name}": value for name, value in here.items()}
    health_check = [STARSIEVE[0], *(word.replace("8600", port) for word in service["healthcheck"]["test"][2:])]
    with running([*STARSIEVE, *service["command"]], tmp_path / "worker.log", home, **variables) as process:
        eventually(lambda: process.poll() or not subprocess.run(health_check, capture_output=True).returncode, 240)
        assert process.poll() is None, (tmp_path / "worker.log").read_text()
        yield f"127.0.0.1:{port}"
    assert not any(home.iterdir()), "it must run where only the temporary folder is writable"


@pytest.fixture
def ask_prometheus(tmp_path, composed_worker):
    settings = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    (job,) = settings["scrape_configs"]
    assert job["static_configs"] == [{"targets": [f"{name}:8600" for name in SERVICES if name.startswith("worker")]}]
    job["static_configs"], job["scrape_interval"] = [{"targets": [composed_worker]}], "500ms"
    job["authorization"]["credentials_file"] = str(tmp_path / "token")
    (tmp_path / "token").write_text(TOKEN)
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))
    shutil.copy(DEPLOY / "prometheus/alerts.yml", tmp_path)
    address = f"127.0.0.1:{free_port()}"
    flags = {
        "config.file": tmp_path / "prometheus.yml",
        "storage.tsdb.path": tmp_path / "db",
        "web.listen-address": address,
    }
    command = [program("prometheus"), *(f"--{name}={value}" for name, value in flags.items())]

    def ask(query):
        try:
            response = http.get("/api/v1/query", params={"query": query})
        except httpx.ConnectError:
            return []
        assert response.status_code in (200, 503), response.text
        results = response.json()["data"]["result"] if response.is_success else []
        return [float(one["value"][1]) for one in results if one["value"][1] != "NaN"]

    with running(command, tmp_path / "prometheus.log", tmp_path), Http(f"http://{address}") as http:
        yield ask


def test_every_dashboard_query_has_an_answer(ask_prometheus, kafka, prefix):
    at = ["--kafka", kafka.address, "--prefix", prefix]
    rows("profile", "put", "grain", "--always", "wheat", *at)
    rows("send", "--format", "lines", *at, stdin="wheat\noil")
    eventually(lambda: ask_prometheus("starsieve_deliveries_total") == [1])
    rows("send", "--format", "lines", *at, stdin="more wheat\nmore oil")
    eventually(lambda: ask_prometheus("starsieve_documents_total") == [4])

    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    for panel in panels:
        for target in panel["targets"]:
            query = target["expr"].replace("$job", "starsieve").replace("$__rate_interval", "1m")
            if "process_" not in query or Path("/proc").exists():  # the client library reads these there
                assert min(eventually(lambda query=query: ask_prometheus(query))) >= 0, query
    assert ask_prometheus("sum(starsieve_input_lag_records)") == [0]
    assert ask_prometheus("starsieve_shards_owned") == [8]
