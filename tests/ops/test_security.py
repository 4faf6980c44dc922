"""Against a real Kafka and a real Redis that ask for TLS, certificates, passwords and ACLs."""

import json
import logging
import re
import shlex
import ssl
import time

import pytest

from ops.commands import failure, invoke, rows
from ops.issuer import Issuer, token
from ops.secured import (
    KEY_PASSWORD,
    PASSWORDS,
    REDIS_PASSWORD,
    add_scram_users,
    make_certificates,
    secured_kafka,
    secured_redis,
)
from serving import eventually, run
from starsieve.errors import InvalidInput
from starsieve_agents.cli.doctor.kafka import check_kafka
from starsieve_agents.connections import admin
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.secret import Secret
from starsieve_agents.connections.topics import Topics
from starsieve_agents.monitoring.logs import JsonFormatter, TextFormatter
from worker.processes import WorkerProcess

TOKEN = "t0ken-s3cret-of-some-length"
SIGN_IN = f"--kafka-username worker --kafka-password {PASSWORDS['worker']}"
CERTIFICATE = f"--kafka-cert worker.pem --kafka-key worker.key --kafka-key-password {KEY_PASSWORD}"
WAYS_IN = {
    "TLS": "TLS --kafka-ca ca.pem",
    "mutual TLS": f"MUTUAL --kafka-ca ca.pem {CERTIFICATE}",
    "PLAIN": f"SASL {SIGN_IN}",
    "PLAIN over TLS": f"SASLTLS --kafka-ca ca.pem {SIGN_IN}",
    "SCRAM-256": f"SASL {SIGN_IN} --kafka-mechanism scram-sha-256",
    "SCRAM-512 over TLS": f"SASLTLS --kafka-ca ca.pem {SIGN_IN} --kafka-mechanism SCRAM-SHA-512",
    "OAuth": f"OAUTH --kafka-ca ca.pem {SIGN_IN} --kafka-token-url ISSUER --kafka-scope kafka --kafka-extension a=b",
    "token file": "OAUTH --kafka-ca ca.pem --kafka-token-file token",
}


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def broker(tmp_path_factory, certificates):
    """Its plain listener is the administrator's."""
    server = secured_kafka(tmp_path_factory.mktemp("kafka"), certificates).start()
    try:
        add_scram_users(server)
        yield server
    finally:
        server.kill()


@pytest.fixture(scope="module")
def redis(tmp_path_factory, certificates):
    with secured_redis(tmp_path_factory.mktemp("redis"), certificates) as server:
        yield server


@pytest.fixture
def issuer():
    with Issuer() as server:
        yield server


@pytest.fixture
def via(broker, certificates, issuer, monkeypatch):
    """The options for "LISTENER OPTION..."."""
    monkeypatch.chdir(certificates)
    (certificates / "token").write_text(token("worker", "kafka", seconds=600) + "\n")
    (certificates / "expired").write_text(token("worker", "kafka", seconds=-600))

    def via(way):
        listener, *options = shlex.split(way.replace("ISSUER", issuer.url))
        return ["--kafka", broker.addresses[listener], *options]

    return via


@pytest.fixture
def administer(broker, prefix):
    return lambda *arguments, **options: rows(*arguments, "--kafka", broker.address, "--prefix", prefix, **options)


@pytest.fixture
def assert_advises(monkeypatch):
    """A failed connection always takes the whole timeout, so a short one is tried first. A slow broker needs more."""

    def check(advice, *options):
        for milliseconds in 1200, 15_000:
            monkeypatch.setattr(admin, "CONNECT_MS", milliseconds)
            said = failure("tail", *options)
            assert "s3cret" not in said
            if re.search(advice, said):
                return
        pytest.fail(said)

    return check


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_client_gets_in_and_may_do_only_what_is_granted(via, administer, prefix, way):
    at = [*via(WAYS_IN[way]), "--prefix", prefix]
    administer("topics", "--create", "--grant", "--principal", "worker", "--shards", 1)
    administer("profile", "put", "grain", "--keywords", "wheat")
    eventually(lambda: '"grain"' in invoke("profile", "list", *at).stdout)
    if way == "PLAIN":
        assert "check its ACLs" in failure("send", "--format", "lines", *at, stdin="oil")
        assert "denies access to other.decisions" in failure("tail", *at, "--prefix", "other")


@pytest.mark.parametrize(
    ("way", "advice"),
    [
        ("TLS", "needs TLS"),
        ("TLS --kafka-tls", "give its authority with --kafka-ca"),
        ("TLS --kafka-ca other-ca.pem", "other-ca.pem must hold the authority"),
        ("OAUTH --kafka-ca ca.pem --kafka-token-file expired", "the token was refused"),
        (f"OAUTH --kafka-ca ca.pem {SIGN_IN} --kafka-token-url ISSUER", "--kafka-scope"),
        ("OAUTH --kafka-username worker --kafka-password wrong-s3cret --kafka-token-url ISSUER", "invalid_client"),
        ("OAUTH --kafka-mechanism oauthbearer", "needs --kafka-token-url"),
        ("PLAINTEXT --kafka-ca ca.pem", "check that this listener uses TLS"),
        ("MUTUAL --kafka-ca ca.pem", "certificate|--kafka-cert"),
        ("MUTUAL --kafka-cert worker.pem --kafka-key worker.key --kafka-key-password wrong-s3cret", "key-password"),
        ("SASL --kafka-username worker --kafka-password wrong-s3cret", "--kafka-password"),
        (
            "SASL --kafka-username worker --kafka-password wrong-s3cret --kafka-mechanism SCRAM-SHA-512",
            "--kafka-password",
        ),
        ("ASTRAY", "advertised.listeners"),
    ],
)
def test_a_failed_connection_names_its_cause_and_no_secret(via, assert_advises, way, advice):
    assert_advises(advice, *via(way))


def test_the_brokers_host_name_is_verified(via, broker, assert_advises):
    by_name = broker.addresses["TLS"].replace("127.0.0.1", "localhost")
    assert_advises("another host name", *via(WAYS_IN["TLS"]), "--kafka", by_name)


@pytest.mark.parametrize("way", ["mutual TLS", "PLAIN", "SCRAM-512 over TLS"])
def test_a_worker_runs_on_just_the_printed_acls(via, administer, redis, prefix, tmp_path, way):
    administer("topics", "--create", "--grant", "--principal", "User:worker", "--shards", 2)
    _, address, *security = via(WAYS_IN[way])
    clustering = (
        ["--window-pages", 4, "--window-min-pages", 2, "--clusters", 2] if way == "PLAIN" else ["--no-clustering"]
    )
    options = [
        *security,
        *clustering,
        "--shards",
        2,
        "--redis-ca",
        "ca.pem",
        "--log-level",
        "debug",
        "--log-format",
        "json",
    ]
    variables = {"STARSIEVE_REDIS_PASSWORD": REDIS_PASSWORD}
    url = redis.url.replace("//", "//worker@")
    with WorkerProcess(tmp_path, address, url, prefix, *options, variables=variables, token=TOKEN) as worker:
        at = ["--url", worker.url, "--token", TOKEN]
        rows("profile", "put", "grain", "--always", "wheat", *at)
        administer("send", "--format", "lines", stdin="wheat crop\nwheat price\noil price\noil well\ngas well")
        delivered = rows("tail", "--from-start", "--count", 2, *at)
        administer("feedback", "grain", delivered[0]["doc_id"], "--relevant")
        administer("feedback", "nobody", "1", "--relevant")
        eventually(lambda: rows("dead-letters", "list", *at) and rows("profile", "list", *at)[0]["relevant"] == 1)
        eventually(lambda: way != "PLAIN" or worker.http.ok("GET", "/api/clusters")["items"], seconds=240)
        eventually(lambda: worker.metric("snapshot_timestamp_seconds"))
        assert "s3cret" not in worker.http.get("/api/operations").text + worker.http.get("/metrics").text
        assert "token" in failure("profile", "list", "--url", worker.url, "--token", "wrong-s3cret")
        assert worker.stop() == 0
    assert "s3cret" not in worker.log and "uthoriz" not in worker.log
    assert all(json.loads(line)["message"] for line in worker.log.splitlines())


def test_a_worker_outlives_its_tokens_and_an_outage_of_their_issuer(
    via, administer, issuer, redis_server, prefix, tmp_path
):
    administer("topics", "--create", "--grant", "--principal", "worker", "--shards", 2)
    administer("profile", "put", "grain", "--always", "wheat")
    _, address, *security = via(WAYS_IN["OAuth"])
    issuer.seconds = 3
    with WorkerProcess(
        tmp_path, address, redis_server.url, prefix, *security, "--shards", 2, "--no-clustering"
    ) as worker:
        for number in range(16):
            issuer.away = 2 <= number < 10
            administer("send", "--format", "lines", stdin=f"wheat {number}")
            time.sleep(0.5)
        eventually(lambda: len(worker.http.decisions("grain")) == 16)
    assert issuer.refused and issuer.issued < 100  # clients share a token


def test_topics_get_the_largest_records_that_a_hosted_kafka_allows(broker):
    for prefix, limit in ("own", 2**26), ("hosted", 2**23), ("strict", 1_048_588):
        at = ["--kafka", broker.address, "--prefix", prefix]
        rows("topics", "--create", "--shards", 1, *at)
        findings = check_kafka(KafkaSettings(broker.address), Topics.named(prefix), 1)
        found = {each.check: (each.status, each.found) for each in findings}
        assert found[f"{prefix}.documents"] == ("ok", f"partitions: 8; records of up to {limit:,} bytes")
        assert {status for status, _ in found.values()} == {"ok"}


def test_a_worker_without_rights_or_password_stops_with_one_line(via, administer, redis, prefix):
    worker = ["worker", *via(WAYS_IN["PLAIN"]), "--prefix", prefix, "--port", 0, "--redis-ca", "ca.pem", "--redis"]

    def last_words(url, **variables):
        result = run(*worker, url, **variables)
        assert result.returncode == 1 and "s3cret" not in result.stderr and "Traceback" not in result.stderr
        return result.stderr.splitlines()[-1]

    assert "starsieve topics" in last_words(redis.url, STARSIEVE_REDIS_PASSWORD=REDIS_PASSWORD)
    administer("topics", "--grant", "--principal", "worker")
    assert "topics --create" in last_words(redis.url, STARSIEVE_REDIS_PASSWORD=REDIS_PASSWORD)
    administer("topics", "--create")
    assert "--redis-password" in last_words(redis.url.replace("//", "//:wrong-s3cret@"))


def test_redis_takes_its_password_from_the_url_and_verifies_the_server(redis, certificates):
    url = redis.url.replace("//", "//:red1s%2Fs3cret%40%23@")
    settings = RedisSettings(url, ca=certificates / "ca.pem")
    assert settings.url == redis.url and settings.connect().ping()
    client = {"cert": certificates / "server.pem", "key": certificates / "server.key"}
    with settings.connect() as operator:
        operator.config_set("tls-auth-clients", "yes")
        try:
            assert RedisSettings(url, ca=settings.ca, **client).connect().ping()
            with pytest.raises(ServerError), settings.explained():
                settings.connect().ping()
        finally:
            operator.config_set("tls-auth-clients", "optional")
    for wrong in (RedisSettings(url), RedisSettings(url.replace("127.0.0.1", "localhost"), ca=settings.ca)):
        with pytest.raises(ServerError, match="CERTIFICATE_VERIFY_FAILED"), wrong.explained():
            wrong.connect().ping()


def test_an_authority_is_trusted_where_python_is_strict_by_default(via, redis, certificates, monkeypatch):
    def strict(*arguments, usual=ssl.create_default_context, **options):
        context = usual(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT  # as from Python 3.13 on
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)
    servers = [*via(WAYS_IN["TLS"]), "--redis", redis.url, "--redis-ca", "ca.pem", "--redis-password", REDIS_PASSWORD]
    assert {each["status"] for each in rows("doctor", *servers) if each["check"] in ("kafka", "redis")} == {"ok"}


@pytest.mark.parametrize("url", ["redis://:s3/cret@host", "redis://:1#s3cret@host", "redis://host?password=s3cret"])
def test_a_misplaced_password_is_not_echoed(url):
    with pytest.raises(InvalidInput) as refusal:
        RedisSettings(url)
    assert "cret" not in str(refusal.value)


@pytest.mark.parametrize("formatter", [TextFormatter(), JsonFormatter()])
def test_logs_mask_secrets_that_a_library_prints(formatter):
    settings = KafkaSettings("host", username="me", password=Secret('s3cret"\\é'))
    error = ValueError(settings.client_options())
    record = logging.makeLogRecord(
        {"msg": f"{settings} {settings.password.reveal()}", "exc_info": (ValueError, error, None)}
    )
    line = formatter.format(record)
    assert "s3cret" not in line and line.count("***") == 3
