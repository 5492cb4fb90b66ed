"""From a user's file to a plan, and from stored blocks to results."""
