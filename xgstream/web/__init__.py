"""HTTP for everything that fetches or posts: polling, downloads, forwarding and alerts."""
