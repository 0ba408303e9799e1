"""Keeping everyone out but the user who started the app.

Every address of the app begins with its token. A cookie would not do: browsers send a cookie of
127.0.0.1 to every port there, and so to other people's programs.

The browser is started with a ticket in place of the token, as other accounts can read its command
line for as long as it runs. The ticket serves once.
"""

import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders, QueryParams
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"
HTTP_PORT = 80  # which browsers leave out of a host's name
REFUSAL = "To use facespace, open the whole address that it printed when it was last started."


def _is_right(given: str | None, secret: str) -> bool:
    return given is not None and given.isascii() and secrets.compare_digest(given, secret)


@dataclass
class Guard:
    """Wraps the whole site, so that no route and no websocket can be left out."""

    site: ASGIApp
    port: int
    token: str
    ticket: str | None  # None once it is used
    first_page: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.site(scope, receive, send)
            return

        async def send_with_policies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._policies().items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._answer_to(HTTPConnection(scope))
        await answer(scope, receive, send_with_policies)

    def _answer_to(self, request: HTTPConnection) -> ASGIApp | Response:
        path = request.scope["path"]
        is_websocket = request.scope["type"] == "websocket"
        if self._is_from_here(request):
            first_part = path.removeprefix("/").partition("/")[0]
            if _is_right(first_part, self.token):
                return self.site
            if path == "/" and not is_websocket and self._lets_in(request.query_params):
                return RedirectResponse(f"/{self.token}/{self.first_page}")
        return WebSocketClose() if is_websocket else PlainTextResponse(REFUSAL, status_code=403)

    def _lets_in(self, query: QueryParams) -> bool:
        """Whether an address holds the token, or the ticket, which this uses up."""
        if self.ticket and _is_right(query.get("ticket"), self.ticket):
            self.ticket = None
            return True
        return _is_right(query.get("token"), self.token)

    def _is_from_here(self, request: HTTPConnection) -> bool:
        """Whether it was sent to this computer by name, and by no page but the app's own."""
        host = request.headers.get("host")
        origin = request.headers.get("origin")
        return host in self._hosts() and origin in (None, f"http://{host}")

    def _hosts(self) -> list[str]:
        suffix = "" if self.port == HTTP_PORT else f":{self.port}"
        return [LOOPBACK + suffix, "localhost" + suffix]

    def _policies(self) -> dict[str, str]:
        sockets = " ".join(f"ws://{host}" for host in self._hosts())
        content_policy = [
            "default-src 'self'",
            "script-src 'self' 'unsafe-inline' 'unsafe-eval'",  # NiceGUI needs both
            "style-src 'self' 'unsafe-inline'",
            "img-src 'self' data: blob:",
            f"connect-src 'self' {sockets}",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
        ]
        return {
            "Content-Security-Policy": "; ".join(content_policy),
            "Referrer-Policy": "no-referrer",  # the address holds the token
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",  # or faces and data would stay in the browser's cache
        }
