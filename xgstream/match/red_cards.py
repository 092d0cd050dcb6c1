"""What sendings-off do to the sides' log goal rates: by the card's minute, by side and by the score."""

from xgstream.storage.play_settings import CardEffect, PlaySettings

_MOST_PLAYERS = 4  # a match is abandoned with a fifth sent off


def card_effects(extra_players: int, lead: int, minute: float, settings: PlaySettings) -> tuple[float, float]:
    """Return what is added to the home and the away log rate.

    `extra_players` and `lead` are the home side's, and `minute` is that of the latest card.
    """
    if not extra_players:
        return 0.0, 0.0
    more, fewer = settings.extra_player, settings.short_handed
    home, away = (more, fewer) if extra_players > 0 else (fewer, more)
    players = min(abs(extra_players), _MOST_PLAYERS)
    return _effect(home, players, minute, 0.5, lead < 0), _effect(away, players, minute, -0.5, lead > 0)


def _effect(effect: CardEffect, players: int, minute: float, at_home: float, behind: bool) -> float:
    late = (min(minute, 90.0) - 60) / 45
    of_one = effect.base + effect.late * late + effect.home * at_home + effect.behind * behind
    return of_one * (1 + effect.further * (players - 1))
