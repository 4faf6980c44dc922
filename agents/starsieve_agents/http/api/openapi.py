"""The OpenAPI document."""

from importlib.metadata import version
from typing import Any

import msgspec
from litestar import Litestar
from litestar.openapi import OpenAPIConfig
from litestar.routes import HTTPRoute

from starsieve_agents.http.access.roles import ALLOWED, Need


def describe(**app_options: Any) -> dict[str, Any]:
    """Litestar describes the routes. They read their own bodies, to name causes, and declare them with `body=`."""
    config = OpenAPIConfig("starsieve", version("starsieve"), use_handler_docstrings=True, security=[{"token": []}, {}])
    app = Litestar(openapi_config=config, **app_options)
    document: dict[str, Any] = app.openapi_schema.to_schema()
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for route in app.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            operations = document["paths"].get(route.path_format, {})
            for operation in filter(None, (operations.get(method.lower()) for method in handler.http_methods)):
                if roles := ALLOWED.get(handler.opt.get("needs", Need.ADMIN)):
                    operation["x-roles"] = list(roles)
                if body := handler.opt.get("body"):
                    (schema,), shapes = msgspec.json.schema_components(
                        [body], ref_template="#/components/schemas/{name}"
                    )
                    document["components"]["schemas"] |= shapes
                    content = {"application/gzip": {}} if body is bytes else {"application/json": {"schema": schema}}
                    operation["requestBody"] = {"required": True, "content": content}
    return document
