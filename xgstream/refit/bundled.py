"""The shot coefficients that ship with xgstream."""

import numpy as np

from xgstream.refit.shots import EVERY_COLUMN, calibrated, encoded, fit_posterior, is_held_out
from xgstream.refit.sources import Sources
from xgstream.shots.model import ShotModel
from xgstream.shots.stored import BUNDLED, COEFFICIENTS, Coefficients
from xgstream.storage import files
from xgstream.storage.settings import Settings


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    others = (*sources.archived("statsbomb"), *sources.archived("wyscout"))
    records = sources.understat() + [it for it in others if not is_held_out(it)]
    model = ShotModel.of(fit_posterior(settings.shots, encoded(records)), EVERY_COLUMN, settings.shots)
    mean, covariance = calibrated(model, "espn", encoded(sources.archived("match-day/espn"))).posterior
    last_date = max(record.match.kickoff or "" for record in records)[:10]
    coefficients = Coefficients(
        EVERY_COLUMN.blocks(), mean, covariance[np.triu_indices(len(mean))], last_date
    )
    files.write_atomically(BUNDLED, COEFFICIENTS.dumps(coefficients))
    return settings
