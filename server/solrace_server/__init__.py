"""The Solrace server. docs/architecture.md describes its layers."""
