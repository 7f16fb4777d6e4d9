"""Whether a model's story, its text and its runs agree: `audit(sojourn.load("clinic.gpp"))`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sojourn.audit.auditing import Audit, audit

__all__ = ["Audit", "audit"]


def __getattr__(name: str) -> Any:
    """Editors import the static part alone, and need not wait for the rest."""
    if name not in __all__:
        raise AttributeError(f"module 'sojourn.audit' has no attribute {name!r}")
    from sojourn.audit import auditing

    return getattr(auditing, name)
