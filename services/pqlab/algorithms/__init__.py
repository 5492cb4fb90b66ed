"""What each algorithm is: its names, security level and standing."""
