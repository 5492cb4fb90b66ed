"""The worker: it leases jobs over HTTP and applies the measuring method to runner processes."""
