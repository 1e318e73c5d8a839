"""The operator's commands. Each module here has a class whose `actions` carry some of them out."""

from solrace_server.api.admin.channel import KEY_FILE, listen, request

__all__ = ["KEY_FILE", "listen", "request"]
