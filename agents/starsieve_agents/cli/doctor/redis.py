"""Whether Redis will keep what the profiles have learned."""

from collections.abc import Iterator
from typing import Any

from starsieve_agents.cli.doctor.findings import Finding
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.redis import CONNECT_SECONDS, RedisSettings

OLDEST = (6, 2)
NEARLY_FULL = 0.8


def check_redis(settings: RedisSettings) -> Iterator[Finding]:
    try:
        # INFO, since hosted services often turn CONFIG off.
        with settings.explained(), settings.connect(socket_timeout=CONNECT_SECONDS) as client:
            info: Any = client.info()
    except ServerError as error:
        yield Finding("fail", "redis", str(error))
        return
    server = f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {info['redis_version']}"
    yield from list(_faults(info)) or [
        Finding("ok", "redis", f"{server} at {settings.url}: persistent, and never evicts")
    ]


def _faults(info: dict[str, Any]) -> Iterator[Finding]:
    version = str(info["redis_version"])
    if tuple(map(int, version.split(".")[:2])) < OLDEST:
        yield Finding("fail", "redis", f"version {version}", "use Redis 6.2 or later")
    if info.get("cluster_enabled"):
        yield Finding("fail", "redis", "cluster mode is on", "use one primary: a snapshot writes many keys at once")
    if "sentinel_masters" in info:
        yield Finding("fail", "redis", "this is a sentinel", "give it as --redis-sentinels, and --redis redis://NAME")
        return
    if info.get("role", "master") != "master":
        yield Finding(
            "fail", "redis", "this is a replica", "give the primary's address with --redis, or --redis-sentinels"
        )
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        yield Finding("fail", "redis", f"it may evict keys ({policy})", "set `maxmemory-policy noeviction`")
    if not info.get("aof_enabled"):
        # Managed services seldom offer one. Workers and the journal put back what a restart loses.
        mend = "set `appendonly yes`, or keep a replica or backups that are newer than the journal's start"
        yield Finding("warn", "redis", "it keeps no append-only file", mend)
    elif info.get("aof_last_write_status", "ok") != "ok":
        yield Finding("fail", "redis", "it cannot write its append-only file", "free space on its disk")
    if info.get("maxmemory") and (share := info["used_memory"] / info["maxmemory"]) > NEARLY_FULL:
        yield Finding("fail" if share >= 1 else "warn", "redis", f"its memory is {share:.0%} full", "raise `maxmemory`")
