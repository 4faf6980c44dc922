"""The answer to a browser that has no token. It needs no further request, since every route would refuse one."""

from importlib.resources import files

from jinja2 import Template
from litestar import MediaType, Response
from litestar.status_codes import HTTP_401_UNAUTHORIZED

from starsieve_agents.http.dashboard.policy import hash_source, page_headers

HERE = files("starsieve_agents.http.dashboard")
STYLES = ("assets/styles/theme.css", "assets/styles/controls.css", "sign_in.css")


def sign_in_page(refused: bool) -> Response[str]:
    style = "".join(HERE.joinpath(name).read_text("utf-8") for name in STYLES)
    page = Template(HERE.joinpath("sign_in.html").read_text("utf-8")).render(style=style, refused=refused)
    headers = page_headers(style_src=hash_source(style), form_action="'self'", img_src="data:")
    headers["www-authenticate"] = "Bearer"
    return Response(page, status_code=HTTP_401_UNAUTHORIZED, media_type=MediaType.HTML, headers=headers)
