"""Addresses as messages may show them."""

from urllib.parse import urlsplit


def safe_url(url: str) -> str:
    """Return the URL without its credentials and query, where keys are kept."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "the URL"
    if "@" in parts.path + parts.query + parts.fragment and "@" not in parts.netloc and ":" in parts.netloc:
        return "the URL"  # perhaps a password with an unescaped / ? or #
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
