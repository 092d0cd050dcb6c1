"""Competitions by their usual names, and each provider's code for them."""

import difflib
import re
import unicodedata

from xgstream.errors import InputError

PROVIDERS = ("espn", "api-football", "football-data")

# A code for each of PROVIDERS, or None where it has none, and then the names.
_LEAGUES: tuple[tuple[str | None, ...], ...] = (
    ("eng.1", "39", "PL", "Premier League", "English Premier League", "EPL", "England"),
    ("eng.2", "40", "ELC", "Championship", "EFL Championship", "English Championship"),
    ("eng.3", "41", "EL1", "League One"),
    ("eng.4", "42", "EL2", "League Two"),
    ("eng.fa", "45", "FAC", "FA Cup"),
    ("eng.league_cup", "48", "FLC", "League Cup", "EFL Cup", "Carabao Cup"),
    ("eng.w.1", "44", None, "Women's Super League", "WSL"),
    ("esp.1", "140", "PD", "La Liga", "Primera División", "Spain"),
    ("esp.2", "141", "SD", "La Liga 2", "Segunda División"),
    ("esp.copa_del_rey", "143", "CDR", "Copa del Rey"),
    ("esp.w.1", "142", None, "Liga F"),
    ("ita.1", "135", "SA", "Serie A", "Italy"),
    ("ita.2", "136", "SB", "Serie B"),
    ("ita.coppa_italia", "137", "CIT", "Coppa Italia"),
    ("ger.1", "78", "BL1", "Bundesliga", "Germany"),
    ("ger.2", "79", "BL2", "2. Bundesliga", "Bundesliga 2"),
    ("ger.dfb_pokal", "81", "DFB", "DFB-Pokal"),
    ("fra.1", "61", "FL1", "Ligue 1", "France"),
    ("fra.2", "62", "FL2", "Ligue 2"),
    ("fra.coupe_de_france", "66", None, "Coupe de France"),
    ("ned.1", "88", "DED", "Eredivisie", "Netherlands"),
    ("por.1", "94", "PPL", "Primeira Liga", "Liga Portugal", "Portugal"),
    ("sco.1", "179", "SPL", "Scottish Premiership", "Scotland"),
    ("bel.1", "144", "BJL", "Belgian Pro League", "Belgium"),
    ("tur.1", "203", "TSL", "Süper Lig", "Turkey"),
    ("usa.1", "253", "MLS", "Major League Soccer", "MLS"),
    ("usa.nwsl", "254", None, "NWSL"),
    ("mex.1", "262", "LMX", "Liga MX", "Mexico"),
    ("bra.1", "71", "BSA", "Brasileirão", "Brazil"),
    ("arg.1", "128", "ASL", "Liga Profesional", "Argentina"),
    ("ksa.1", "307", None, "Saudi Pro League", "Saudi Arabia"),
    ("jpn.1", "98", "JJL", "J1 League", "J-League", "Japan"),
    ("aus.1", "188", "AAL", "A-League", "Australia"),
    ("uefa.champions", "2", "CL", "Champions League", "UEFA Champions League", "UCL"),
    ("uefa.europa", "3", "EL", "Europa League", "UEFA Europa League", "UEL"),
    ("uefa.europa.conf", "848", "UCL", "Conference League", "UEFA Conference League"),
    ("uefa.wchampions", "525", None, "Women's Champions League", "UWCL"),
    ("conmebol.libertadores", "13", "CLI", "Copa Libertadores", "Libertadores"),
    ("fifa.world", "1", "WC", "World Cup", "FIFA World Cup"),
    ("fifa.wwc", "8", None, "Women's World Cup"),
    ("uefa.euro", "4", "EC", "European Championship", "Euro", "Euros"),
    ("uefa.nations", "5", None, "Nations League", "UEFA Nations League"),
    ("conmebol.america", "9", "CA", "Copa América"),
    ("caf.nations", "6", None, "Africa Cup of Nations", "AFCON"),
)
_OWN_CODE = dict(zip(PROVIDERS, (r"[a-z]\w*(\.\w+)+", r"\d+", r"[A-Z][A-Z\d]{1,3}|\d{4}"), strict=True))


def _plain(name: str) -> str:
    return re.sub(r"^the |[^a-z0-9]", "", unicodedata.normalize("NFKD", name.strip().casefold()))


_BY_NAME = {_plain(name): row for row in _LEAGUES for name in (row[0], *row[len(PROVIDERS) :]) if name}


def code_of(name: str, provider: str) -> str:
    """Return the provider's code for a league's name or ESPN code. Any code of its own form will do too."""
    column = PROVIDERS.index(provider)
    if row := _BY_NAME.get(_plain(name)):
        if code := row[column]:
            return code
        raise InputError(f"{provider} has no code that we know for {name!r}; give its own")
    code = name.lower() if provider == "espn" else name
    if re.fullmatch(_OWN_CODE[provider], code, re.ASCII):
        return code
    advice = suggestion(name) or 'give a name or a code, such as "Premier League" or eng.1'
    raise InputError(f"no league is known as {name!r}; {advice}")


def suggestion(name: str) -> str | None:
    """Return a question that names the league most like this one, if it is not that league already."""
    close = difflib.get_close_matches(_plain(name), _BY_NAME, n=1, cutoff=0.7)
    if not close or close[0] == _plain(name):
        return None
    row = _BY_NAME[close[0]]
    return f'did you mean "{row[len(PROVIDERS)]}" ({row[0]})?'
