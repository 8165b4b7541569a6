"""Parses booleans as people write them in tables, options and maps."""

# A spreadsheet writes TRUE and FALSE in its user's language.
_TRUE = ("true", "t", "yes", "y", "1", "on", "x", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "예")
_FALSE = ("false", "f", "no", "n", "0", "off", "falsch", "faux", "falso", "onwaar", "아니요", "아니오")
_BOOLEANS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)


def parse_bool(value: object) -> bool | None:
    """Return None if it is not a boolean."""
    return _BOOLEANS.get(str(value).strip().casefold())
