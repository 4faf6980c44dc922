"""A Kafka with each kind of security, with ACLs and a hosted one's limits, and a Redis with a password and TLS."""

import subprocess
from pathlib import Path

from programs import program
from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.programs import kafka_jars
from starsieve_agents.stack.redis import LocalRedis
from starsieve_agents.stack.server import free_port

PASSWORDS = {"admin": "admin-s3cret", "worker": "w0rker-s3cret", "stranger": "str4nger-s3cret"}
REDIS_PASSWORD = "red1s/s3cret@#"
KEY_PASSWORD = "k3y-s3cret"
LISTENERS = {"TLS": "SSL", "MUTUAL": "SSL", "SASL": "SASL_PLAINTEXT", "SASLTLS": "SASL_SSL", "ASTRAY": "PLAINTEXT"}
LISTENERS["OAUTH"] = "SASL_SSL"
LOGIN = "org.apache.kafka.common.security.{} required {};"


def make_certificates(folder: Path) -> Path:
    """ca.pem; server.pem and worker.pem, which it signs, with their keys; and other-ca.pem, which signs nothing."""

    def issue(name, *extra):
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-days", "2", "-subj", f"/CN={name}"]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([*command, *files, *extra], cwd=folder, check=True, capture_output=True)

    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    issue("ca", "-nodes")  # with no key usage, which Python 3.13 refuses by default
    issue("other-ca", "-nodes")
    issue("server", "-nodes", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    issue("worker", *signed, "-passout", f"pass:{KEY_PASSWORD}")
    (folder / "keystore.pem").write_text((folder / "server.key").read_text() + (folder / "server.pem").read_text())
    return folder


def secured_kafka(folder: Path, certificates: Path) -> LocalKafka:
    users = " ".join(f'user_{name}="{password}"' for name, password in PASSWORDS.items())
    settings = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:admin",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "keystore.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates / "ca.pem",
        "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
        "listener.name.mutual.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        # Kafka's built-in validator: it checks a token's subject, scope and expiry, and wants no signature.
        "listener.name.oauth.sasl.enabled.mechanisms": "OAUTHBEARER",
        "listener.name.oauth.oauthbearer.sasl.jaas.config": LOGIN.format(
            "oauthbearer.OAuthBearerLoginModule",
            'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka"',
        ),
        "listener.name.oauth.oauthbearer.connections.max.reauth.ms": 3_600_000,  # or a connection outlives its token
        "create.topic.policy.class.name": "HostedLimits",
    }
    for listener in ("sasl", "sasltls"):
        settings[f"listener.name.{listener}.plain.sasl.jaas.config"] = LOGIN.format("plain.PlainLoginModule", users)
        for scram in ("scram-sha-256", "scram-sha-512"):
            settings[f"listener.name.{listener}.{scram}.sasl.jaas.config"] = LOGIN.format("scram.ScramLoginModule", "")
    source = Path(__file__).with_name("HostedLimits.java")
    subprocess.run([program("javac"), "-cp", f"{kafka_jars()}/*", "-d", folder / "plugins", source], check=True)
    server = LocalKafka(folder, settings=settings, listeners=LISTENERS)
    advertised = server.addresses | {"ASTRAY": f"127.0.0.1:{free_port()}"}  # nothing listens there
    server.settings["advertised.listeners"] = ",".join(f"{name}://{address}" for name, address in advertised.items())
    return server


def add_scram_users(server: LocalKafka) -> None:
    from kafka import KafkaAdminClient
    from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

    with KafkaAdminClient(bootstrap_servers=server.address) as admin:
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            admin.alter_user_scram_credentials([UserScramCredentialUpsertion("worker", mechanism, PASSWORDS["worker"])])


def secured_redis(folder: Path, certificates: Path) -> LocalRedis:
    port = free_port()
    settings = {
        "port": 0,
        "tls-port": port,
        "tls-cert-file": certificates / "server.pem",
        "tls-key-file": certificates / "server.key",
        "tls-ca-cert-file": certificates / "ca.pem",
        "tls-auth-clients": "optional",
        "requirepass": f'"{REDIS_PASSWORD}"',
        "user": f'worker on ">{REDIS_PASSWORD}" ~test*:* &test*:* +@all -@dangerous +info',
    }
    server = LocalRedis(folder, port, settings)
    server.url = f"rediss://127.0.0.1:{port}"
    return server
