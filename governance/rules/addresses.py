"""Where a webhook may be sent. A space's admin chooses the address, and is not trusted with the server's network."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

Networks = Sequence[IPv4Network | IPv6Network]

MAX_URL_LENGTH = 2000
NOT_A_URL = "Give a whole address, such as https://example.com/hook"
PRIVATE = "This address is private, and the operator has not listed it in KB_WEBHOOK_NETWORKS"
UNENCRYPTED = "Use https. Plain http is only for addresses that the operator lists in KB_WEBHOOK_NETWORKS"

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Some versions of Python call these global: protocol assignments, tunnels to IPv4, and Azure's host services.
_SPECIAL = [
    ip_network(each)
    for each in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")
]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _SPECIAL)


def why_not_connect(ip: str, scheme: str, listed: Networks) -> str:
    """Blank if a connection to this numeric address is allowed."""
    try:
        address = ip_address(ip)
    except ValueError:
        return NOT_A_URL
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if any(address in network for network in listed):
        return ""
    if not is_public(address):
        return PRIVATE
    return "" if scheme == "https" else UNENCRYPTED


def why_not_save(url: str, listed: Networks) -> str:
    """What can be told without a look-up. What a name stands for can change, so it is checked at each connection."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return NOT_A_URL
    if not (is_sound and parts.hostname and url.isprintable()) or " " in url or len(url) > MAX_URL_LENGTH:
        return NOT_A_URL
    if ":" in parts.hostname or parts.hostname.replace(".", "").isdigit():
        return why_not_connect(parts.hostname, parts.scheme, listed)
    return "" if parts.scheme == "https" or listed else UNENCRYPTED
