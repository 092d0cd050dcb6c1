"""The section of docs/papers.md on Nipoti and Schiavon. Its figures come from running its own recipe."""

# ruff: noqa: E501

import contextlib
import shutil
import tempfile
from pathlib import Path

from tests.real_data import DATA

IMAGE = Path(__file__).resolve().parents[2] / "docs" / "images" / "genoa-juventus.png"
RECIPE = """from xgstream import plots
from xgstream.reference import fit_shots

priors = {  # each term's mean and standard deviation
    "intercept": (-2, 1),
    "distance": (-0.5, 1),
    "angle": (0.5, 1),
    "header": (0, 1),
    "corner": (0, 1),
    "free_kick": (0, 1),
    "after_through_ball": (0, 1),
    "penalty": (1, 1),
}
study = fit_shots("../shared/data/understat/serie_a_16-17.csv.gz", priors=priors)
print(study.summary())
plots.save(plots.posterior_report(study, "Genoa v Juventus"), "genoa-juventus.png")
"""


def section(table):
    made = {}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        exec(RECIPE.replace("../shared/data", str(DATA)), made)
        shutil.copy(IMAGE.name, IMAGE)
    rows = (
        [
            f"`{it['term']}`",
            *(f"{it[f'{how}_mean']:+.2f} ± {it[f'{how}_sd']:.2f}" for how in ("online", "gibbs")),
            f"{it['r_hat']:.3f}",
            f"{it['ess']:,.0f}",
        ]
        for it in made["study"].summary().to_dicts()
    )
    return f"""
## Nipoti and Schiavon (2024): Genoa 3–1 Juventus

*Expected goals under a Bayesian viewpoint: uncertainty quantification and online learning* is the paper that
xgstream is built on. Its Figure 8 shows Juventus's shifted [scoring probability](model.md#the-scoring-probability) on
27 November 2016, by Gibbs sampling and by a closed form. Only its abstract and appendix are public, so the
features and priors here are ours, and no number can be set beside one of the paper's. The recipe needs the
`papers` extra; `"understat:Serie_A/2016"` in place of the path [fetches the season](downloads.md).

```python
{RECIPE}```

![The shifted scoring probabilities and the coefficients, online and by Gibbs sampling](images/{IMAGE.name})

{table(["Term", "Online, mean ± sd", "Gibbs", "R-hat", "ESS"], rows)}

The online posterior takes the shots one at a time, by the paper's quadratic expansion; `method="moments"` is
xgstream's default update. As in the appendix, the curves use the posterior at the end, which has seen this match.
The closed form is a lower bound, and falls short after unequal chances.

| In `study` | Holds |
| --- | --- |
| `online` | the `mean` and `covariance` |
| `draws` | an array of 4,000 draws with `names`, `chains`, `by_chain()`, `to_frame()` and `summary()`; `draws["angle"]` is one term's |
| `scoring_curves(match)` | the curves and their bands, as a frame |

| Terms | Meaning |
| --- | --- |
| `intercept`, `penalty` | With `penalty` in the model, a penalty has that term alone. |
| `depth`, `width`, `log_distance` | metres from the goal line and from the centre line, and log(1 + metres to the goal) |
| `distance`, `angle`, `bearing` | 2(`log_distance` − 2.7); (log(the goal's angle + 0.02) + 1) / 0.6; radians off centre − 0.5 |
| `header`, `other_body`, `right_foot` | 0 or 1; `right_foot` is −1 for the left |
| `corner`, `set_piece`, `dead_ball` (either), `free_kick`, `counter`, `assisted`, `after_cross`, … | 0 or 1, with an `after_` term for each last action |
| `lead`, `level`, `late`, `elapsed`, `follows_up` | the lead within ±2; whether it is 0; from minute 80; minute / 90 − 0.5; within 20 seconds of a miss |
| `header:distance` | any product of two |
| a column of your own | named also in `extra=("wind",)` |

`xgstream.reference.TERMS` lists them all, with those of freeze frames.
"""
