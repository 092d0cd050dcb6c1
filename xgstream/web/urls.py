"""Addresses: how messages may show them, and where they lead."""

from urllib.parse import urlsplit


def is_url(source: str) -> bool:
    return "://" in source


def safe_url(url: str) -> str:
    """Return the URL without its credentials and query, where keys are kept."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "the URL"
    if "@" in parts.path + parts.query + parts.fragment and "@" not in parts.netloc and ":" in parts.netloc:
        return "the URL"  # perhaps a password with an unescaped / ? or #
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def is_local(url: str) -> bool:
    """Whether it is on this machine, where a provider's rate and need of a key do not hold."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
