"""The wire models that the control plane, its clients and its workers share."""

__version__ = "0.1.0"

API_PREFIX = "/api/v1"
