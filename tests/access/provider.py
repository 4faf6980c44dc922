"""An OpenID Connect provider: Authlib's authorisation server on Flask, which demands PKCE, a nonce and a secret.

It is at `localhost`, which to a browser is another site than the server's 127.0.0.1.
"""

from threading import Thread
from types import SimpleNamespace

import flask
from authlib.integrations.flask_oauth2 import AuthorizationServer
from authlib.oauth2.rfc6749 import AuthorizationCodeGrant, ClientMixin
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oidc.core import AuthorizationCodeMixin, OpenIDCode, UserInfo
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

CLIENT, SECRET = "sieve", "the-clients-secret"
FORM = '<form method="post"><input name="sub" aria-label="Who"><button>Continue</button></form>'


class Client(ClientMixin):
    def get_client_id(self):
        return CLIENT

    def get_allowed_scope(self, scope):
        return scope

    def check_client_secret(self, secret):
        return secret == SECRET

    def check_redirect_uri(self, uri):
        return uri.endswith("/oidc-callback")

    def _allowed(self, *_):
        return True

    check_endpoint_auth_method = check_response_type = check_grant_type = _allowed


class Code(SimpleNamespace, AuthorizationCodeMixin):
    def get_redirect_uri(self):
        return self.redirect_uri

    def get_scope(self):
        return self.scope

    def get_nonce(self):
        return self.nonce

    def _unknown(self):
        return None

    get_auth_time = get_acr = get_amr = _unknown


class Grant(AuthorizationCodeGrant):
    def save_authorization_code(self, code, request):
        self.server.codes[code] = Code(**dict(request.payload.data), code=code, user=request.user)

    def query_authorization_code(self, code, client):
        return self.server.codes.get(code)

    def delete_authorization_code(self, code):
        del self.server.codes[code.code]

    def authenticate_user(self, code):
        return code.user


class Pkce(CodeChallenge):
    def is_code_challenge_required(self, *_):
        return True


class IdTokens(OpenIDCode):
    def exists_nonce(self, nonce, request):
        return False

    def get_client_claims(self, client):
        return {"iss": self.provider.url, **self.provider.false_claims}

    def generate_user_info(self, user, scope, claims):
        return UserInfo({"sub": user} if self.provider.brief else self.provider.people[user])


class IdentityProvider(AuthorizationServer):
    """If `brief`, ID tokens hold only `sub`. `false_claims` go into them, and `signer` signs them."""

    def __init__(self):
        app, self.codes, self.people, holders = flask.Flask(__name__), {}, {}, {}
        self.brief, self.false_claims, self.signer = False, {}, RSAKey.generate_key(2048, {"kid": "one"})
        published = KeySet([self.signer]).as_dict(private=False)
        super().__init__(
            app,
            query_client=lambda name: Client() if name == CLIENT else None,
            save_token=lambda token, request: holders.update({token["access_token"]: request.user}),
        )
        id_tokens = IdTokens(require_nonce=True)
        id_tokens.provider = self
        self.register_grant(Grant, [id_tokens, Pkce()])
        self._server = make_server("localhost", 0, app, threaded=True)
        self.url = url = f"http://localhost:{self._server.server_port}"
        self.options = ("--oidc-issuer", url, "--oidc-client-id", CLIENT, "--oidc-client-secret", SECRET)
        described = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        described |= {"issuer": url, "jwks_uri": f"{url}/keys", "id_token_signing_alg_values_supported": ["RS256"]}
        for path, view in {
            "/.well-known/openid-configuration": lambda: described,
            "/keys": lambda: published,
            "/authorization": self._authorise,
            "/token": self.create_token_response,
            "/userinfo": lambda: self.people[holders[flask.request.authorization.token]],
        }.items():
            app.add_url_rule(path, path, view, methods=["GET", "POST"])

    def resolve_jwks(self, *_):
        return KeySet([self.signer])

    def _authorise(self):
        if flask.request.method == "GET":
            return FORM
        grant = self.get_authorization_grant(self.create_oauth2_request(None))
        return self.create_authorization_response(grant=grant, grant_user=flask.request.form["sub"] or None)

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def employ(self, subject, **claims):
        self.people[subject] = {"sub": subject, "email": f"{subject}@example.org", **claims}

    def way_back(self, browser, subject, target=""):
        """Where a browser is sent once it has signed in here, or without a subject has declined to."""
        leaving = browser.get("/oidc", params={"next": target})
        assert leaving.status_code == 303, leaving.text
        return browser.post(leaving.headers["location"], data={"sub": subject}).headers["location"]

    def sign_in(self, browser, subject, target=""):
        return browser.get(self.way_back(browser, subject, target))
