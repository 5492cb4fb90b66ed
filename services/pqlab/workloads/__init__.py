"""One module a workload: its factors, metrics and rules."""
