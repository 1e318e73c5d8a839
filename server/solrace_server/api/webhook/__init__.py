"""Posting fixtures and verdicts to Discord or Slack."""

from solrace_server.api.webhook.sender import WebhookSender

__all__ = ["WebhookSender"]
