"""A schema registry with Confluent's API: where it is, and the schemas that it holds."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, urlsplit
from uuid import UUID

import msgspec
from msgspec import Struct, field

from starsieve.errors import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.secret import Secret, reveal

REQUEST_SECONDS = 5
UNKNOWN = (40401, 40402, 40403)  # subject, version, schema. Any other 404 means a wrong address.


@dataclass(frozen=True)
class RegistrySettings:
    url: str
    username: str | None = None
    password: Secret | None = None
    ca: Path | None = None

    def __post_init__(self) -> None:
        if "@" in self.url:
            raise InvalidInput("sign in with --schema-registry-username and --schema-registry-password, not in the URL")
        if urlsplit(self.url).scheme not in ("http", "https"):
            raise InvalidInput(f"--schema-registry takes an http:// or https:// URL, not {self.url!r}")
        if not (find_spec("fastavro") and find_spec("grpc_tools")):
            raise InvalidInput("--schema-registry needs starsieve's extra `schemas`: pip install '.[schemas]'")


class Reference(Struct):
    name: str
    subject: str
    version: int


class Schema(Struct):
    text: str = field(name="schema")
    kind: str = field(name="schemaType", default="AVRO")
    references: list[Reference] | None = None


class _Refusal(Struct):
    error_code: int


def fetch_schema(registry: RegistrySettings, schema_id: int | UUID) -> tuple[Schema, dict[str, str]]:
    """With the text of all that it refers to, by name, each after its own references.

    Raises InvalidInput if the registry does not know it, and ServerError if the registry cannot say.
    """
    texts: dict[str, str] = {}

    def follow(schema: Schema) -> Schema:
        for each in schema.references or ():
            if each.name not in texts:
                path = f"subjects/{quote(each.subject, safe='')}/versions/{each.version}?deleted=true"
                texts[each.name] = follow(_schema_at(registry, path, f"{each.subject}, version {each.version}")).text
        return schema

    path = f"schemas/{'guids' if isinstance(schema_id, UUID) else 'ids'}/{schema_id}"
    return follow(_schema_at(registry, path, f"schema {schema_id}")), texts


def _schema_at(registry: RegistrySettings, path: str, name: str) -> Schema:
    import httpx

    from starsieve_agents.connections.tls import trusting

    try:
        response = httpx.get(
            f"{registry.url.rstrip('/')}/{path}",
            auth=(registry.username, reveal(registry.password) or "") if registry.username else None,
            verify=trusting(registry.ca, "--schema-registry-ca"),
            timeout=REQUEST_SECONDS,
        )
        if response.is_success:
            return msgspec.json.decode(response.content, type=Schema)
        if response.status_code == 404 and msgspec.json.decode(response.content, type=_Refusal).error_code in UNKNOWN:
            raise InvalidInput(f"the schema registry does not know {name}")
        signs_in = response.status_code in (401, 403)
        cause = f"status {response.status_code}" + (": check its username and password" if signs_in else "")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error) or repr(error)
    except msgspec.DecodeError:
        cause = "it does not answer as a registry does; check the URL's path"
    raise ServerError(f"cannot get {name} from the schema registry at {registry.url} ({cause})")
