"""Leases, launchers and background tasks."""
