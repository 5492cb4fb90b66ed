"""Signature chains over `cryptography`. docs/chain.md defines what all three runners do."""


class RefusedError(Exception):
    """A request that cannot be met, or a message that a receiver must not accept."""
