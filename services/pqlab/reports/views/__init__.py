"""One module a workload: its findings and its sections."""
