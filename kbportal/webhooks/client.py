"""Signs and posts one message, to an address that the rules allow."""

import asyncio
import socket
from http.client import responses
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from django.conf import settings
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from governance.rules.addresses import why_not_connect
from governance.rules.webhooks import Result

TIMEOUT_SECONDS = 15


def post(url: str, key: str, message_id: str, body: bytes) -> Result:
    now = timezone.now()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "kbportal",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(key).sign(message_id, now, body),
    }
    # aiohttp, because it can limit a whole exchange's time and shows each address just before it connects.
    return asyncio.run(_post(url, headers, body))


async def _post(url: str, headers: dict[str, str], body: bytes) -> Result:
    refusals: list[str] = []

    def checked_socket(target: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, address = target
        refusals.append(why_not_connect(address[0], urlsplit(url).scheme, settings.WEBHOOK_NETWORKS))
        if refusals[-1]:
            raise PermissionError(refusals[-1])
        return socket.socket(family, kind, protocol)

    try:
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=checked_socket),
                timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
                # A proxy from the environment would make the connection for us, unchecked.
                trust_env=False,
            ) as session,
            session.post(url, data=body, headers=headers, allow_redirects=False) as reply,
        ):
            return _result(reply.status, reply.headers.get("Retry-After", ""))
    except TimeoutError:
        return Result(f"No reply within {TIMEOUT_SECONDS} seconds")
    except aiohttp.ClientConnectorDNSError:
        return Result("The host name was not found")
    except aiohttp.ClientSSLError:
        return Result("The TLS connection failed, or its certificate is not trusted")
    except aiohttp.ClientConnectorError:
        return Result(refusals[0] if refusals and all(refusals) else "Could not connect")
    except ValueError:
        return Result("The address is not valid")
    except (aiohttp.ClientError, OSError):
        return Result("The reply was cut off, or was not HTTP")


def _result(status: int, retry_after: str) -> Result:
    text = f"{status} {responses.get(status, '')}".strip()
    if 300 <= status < 400:
        text += ": redirects are not followed"
    return Result(text, status, int(retry_after[:9]) if retry_after.isdecimal() else 0)
