"""What can go wrong with a board, by what is done about it."""


class AgentError(Exception):
    """The message is for the user."""


class CaseError(AgentError):
    """Trying again would change nothing, so the case fails."""


class GlitchError(AgentError):
    """The samples in hand are dropped, the board is reset, and they are taken again."""


class BoardError(AgentError):
    """The board is out of service, and its job is left for another."""


class PortError(BoardError):
    """It is gone for now, and is looked for again."""


class FirmwareError(BoardError):
    """It does not run the image that it should. Flashing would mend that."""
