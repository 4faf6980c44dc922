"""An OAuth token endpoint for the client credentials grant. Its tokens are unsigned."""

import json
import time
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import parse_qs

from ops.secured import PASSWORDS
from ops.stand_in import StandIn


def token(subject, scope, seconds):
    claims = {"sub": subject, "scope": scope, "exp": time.time() + seconds}
    return "".join(
        urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in ({"alg": "none"}, claims)
    )


class Issuer(StandIn):
    seconds, issued = 600, 0

    def answer(self, request, body):
        form = {name: value for name, (value,) in parse_qs(body.decode()).items()}
        if request.headers["Authorization"] != "Basic " + b64encode(f"worker:{PASSWORDS['worker']}".encode()).decode():
            return 401, {"error": "invalid_client"}
        if form["grant_type"] != "client_credentials":
            return 400, {"error": "unsupported_grant_type"}
        self.issued += 1
        granted = token("worker", form.get("scope", "nothing"), self.seconds)
        return 200, {"access_token": granted, "token_type": "Bearer", "expires_in": self.seconds}
