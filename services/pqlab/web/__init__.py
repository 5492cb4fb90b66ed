"""The dashboard: a thin face of server-rendered pages."""

# Under a prefix of their own, a proxy can publish the pages and keep /metrics private.
PREFIX = "/ui"
