"""What the title of x says that it is."""

import re

_KINDS = {
    "time": r"(?i:time|date|\b(age|(second|minute|hour|day|week|month|year)s?)\b)|^t\b"
    r"|[(\[]([mµμun]?s|min|h)[)\]]",
    "amount": r"(?i:dose|conc|substrate|ligand|(g|mol|U) ?/ ?[mµμud]?[lg]\b|ppm)"
    r"|[(\[][mµμunp]?M[)\]]",
}
_CELSIUS = r"(?i:° ?C|℃|deg(rees?)? ?C|celsius)|[(\[]C[)\]]"
_ABSOLUTE_ZERO = -273.15


def input_kind(title: str) -> str:
    """As `Law.input`; empty if the title does not say."""
    return next((kind for kind, words in _KINDS.items() if re.search(words, title)), "")


def absolute_zero(title: str) -> float:
    """On the scale of a temperature with this title, which is in kelvin unless it says Celsius."""
    return _ABSOLUTE_ZERO if re.search(_CELSIUS, title) else 0.0
