"""Builds the runners. Uses the standard library alone, because the wheel's build hook calls it."""

from .cache import use_installed_compilers

use_installed_compilers()
