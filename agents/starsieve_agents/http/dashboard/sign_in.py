"""The answer to a browser that is not signed in. It needs no further request, since every route would refuse one."""

from importlib.resources import files

from jinja2 import Template
from litestar import MediaType, Response
from litestar.status_codes import HTTP_401_UNAUTHORIZED

from starsieve_agents.http.api.common import AnyRequest
from starsieve_agents.http.dashboard.policy import hash_source, page_headers

HERE = files("starsieve_agents.http.dashboard")
STYLES = ("assets/styles/theme.css", "assets/styles/controls.css", "sign_in.css")


def sign_in_page(
    request: AnyRequest, target: str, problem: str | None = None, status: int = HTTP_401_UNAUTHORIZED
) -> Response[str]:
    """`target` is where signing in leads, as an address relative to the dashboard."""
    style = "".join(HERE.joinpath(name).read_text("utf-8") for name in STYLES)
    script = HERE.joinpath("sign_in.js").read_text("utf-8")
    page = Template(HERE.joinpath("sign_in.html").read_text("utf-8"), autoescape=True).render(
        style=style,
        script=script,
        root="../" * (request.scope["raw_path"].count(b"/") - 1),
        target=target,
        problem=problem,
        single_sign_on=request.app.state.settings.oidc is not None,
    )
    own = dict.fromkeys(("form_action", "connect_src"), "'self'")
    headers = page_headers(**own, style_src=hash_source(style), script_src=hash_source(script), img_src="data:")
    headers |= {"www-authenticate": "Bearer", "cache-control": "no-store"}
    return Response(page, status_code=status, media_type=MediaType.HTML, headers=headers)
