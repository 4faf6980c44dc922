"""Routes by which a browser signs in, with a key or through the provider, and out.

They all lie directly below the dashboard. Their redirects are relative and their cookies name no path, so that a
browser keeps both to whatever prefix a proxy has put in front.
"""

import logging
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any
from urllib.parse import parse_qsl, quote

import msgspec
from litestar import Response, delete, get, post
from litestar.datastructures import Cookie
from litestar.exceptions import NotFoundException
from litestar.params import FromQuery
from litestar.response import Redirect

from starsieve.errors import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.secret import redact
from starsieve_agents.http.access import accounts
from starsieve_agents.http.access.oidc import Attempt, Provider
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.access.sessions import COOKIE
from starsieve_agents.http.api.common import AnyRequest, TheBackend, public_url
from starsieve_agents.http.dashboard.sign_in import sign_in_page

log = logging.getLogger(__name__)

FORM_BYTES = 2**14
TARGET_CHARACTERS = 2000  # with the rest of an attempt, it must fit in a cookie
CALLBACK = "/oidc-callback"
ATTEMPT_COOKIE = "starsieve_attempt_"  # and the attempt's state, since several tabs may be signing in
ATTEMPT_SECONDS = 900


@post("/session", request_max_body_size=FORM_BYTES, include_in_schema=False, needs=Need.SAME_SITE)
async def sign_in(request: AnyRequest, backend: TheBackend) -> Response[Any]:
    form, guard = dict(parse_qsl((await request.body()).decode(errors="replace"))), request.app.state.guard
    given, target = form.get("token", "").strip().encode(), form.get("next", "")
    if not given and await guard.identify(request):
        return _redirect(target)  # the cookie was there all along, but a link from another site does not carry it
    if guard.is_token(given):
        return await _signed_in(request, "key", None, target)
    if (account := await accounts.account_of_key(backend.registry, given)) is None:
        return sign_in_page(request, target, "That is neither a valid key nor this server's token.")
    if not account.caller.may(Need.READ):
        return sign_in_page(request, target, f"A {account.role} key is for programs: it opens no page.", 403)
    return await _signed_in(request, "key", account, target)


@delete("/session", include_in_schema=False, needs=Need.SAME_SITE)
async def sign_out(request: AnyRequest) -> Response[None]:
    await request.app.state.guard.sessions.end(request)
    return Response(None, cookies=[_cookie(request, COOKIE, "", 0)])


@get("/oidc", include_in_schema=False, needs=Need.NOTHING)
async def go_to_provider(request: AnyRequest, next: FromQuery[str] = "") -> Response[Any]:
    try:
        url, attempt = await _provider(request).begin(public_url(request) + CALLBACK, _checked(next))
    except ServerError as error:
        return sign_in_page(request, next, _sentence(error), 502)
    packed = urlsafe_b64encode(msgspec.msgpack.encode(attempt)).decode().rstrip("=")
    cookie = _cookie(request, ATTEMPT_COOKIE + attempt.state, packed, ATTEMPT_SECONDS)
    cookie.samesite = "lax"  # the browser comes back from another site
    return Redirect(url, status_code=303, cookies=[cookie])


@get(CALLBACK, include_in_schema=False, needs=Need.NOTHING)
async def back_from_provider(request: AnyRequest, backend: TheBackend) -> Response[Any]:
    provider, name = _provider(request), ATTEMPT_COOKIE + request.query_params.get("state", "")
    try:
        attempt = msgspec.msgpack.decode(urlsafe_b64decode(request.cookies[name] + "=="), type=Attempt)
    except (KeyError, ValueError, msgspec.DecodeError):
        return sign_in_page(request, "", "This sign-in took too long, or began at another address. Try again.")
    response = await _finish(request, backend, provider, attempt)
    response.set_cookie(_cookie(request, name, "", 0))
    return response


async def _finish(request: AnyRequest, backend: TheBackend, provider: Provider, attempt: Attempt) -> Response[Any]:
    answer = request.query_params
    try:
        if "code" not in answer:
            raise InvalidInput(f"the provider refused: {answer.get('error_description') or answer.get('error')}")
        name, role = await provider.finish(attempt, answer["code"])
    except (InvalidInput, ServerError) as error:
        return sign_in_page(request, attempt.target, _sentence(error), 502 if isinstance(error, ServerError) else 403)
    if role is None:
        await accounts.remove(backend.registry, "person", name)
        claim = request.app.state.settings.oidc.role_claim
        problem = f"{name} has no role here. Ask whoever runs this server: roles come from the claim `{claim}`."
        return sign_in_page(request, attempt.target, problem, 403)
    return await _signed_in(
        request, "person", await accounts.admit_person(backend.registry, name, role), attempt.target
    )


async def _signed_in(
    request: AnyRequest, kind: accounts.Kind, account: accounts.Account | None, target: str
) -> Response[Any]:
    sessions = request.app.state.guard.sessions
    await sessions.end(request)  # the browser forgets it, so it could never be signed out
    cookie, seconds = await sessions.open(kind, account)
    log.info("%s signed in", f"{account.name} ({account.role})" if account else "The operator")
    return _redirect(target, _cookie(request, COOKIE, cookie, seconds))


def _provider(request: AnyRequest) -> Provider:
    provider: Provider | None = request.app.state.provider
    if provider is None:
        raise NotFoundException("this server has no single sign-on: see --oidc-issuer")
    return provider


def _redirect(target: str, *cookies: Cookie) -> Response[Any]:
    return Redirect(f"./{_checked(target)}", status_code=303, cookies=cookies)


def _checked(target: str) -> str:
    """After `./`, it cannot lead to another site, nor out of the prefix."""
    escaped = quote(target.lstrip("/"), safe="/?#&=%+:@,;!$'()*")
    path = escaped.partition("#")[0].partition("?")[0].lower().replace("%2e", ".")
    return "" if ".." in path.split("/") or len(escaped) > TARGET_CHARACTERS else escaped


def _cookie(request: AnyRequest, name: str, value: str, seconds: int) -> Cookie:
    secure = public_url(request).startswith("https:")
    return Cookie(name, "", value, max_age=seconds, httponly=True, samesite="strict", secure=secure)


def _sentence(error: Exception) -> str:
    cause = redact(str(error))
    return f"{cause[:1].upper()}{cause[1:].rstrip('.')}."


ROUTES = [sign_in, sign_out, go_to_provider, back_from_provider]
