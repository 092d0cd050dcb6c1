"""Write docs/papers.md: python -m tests.reference.page"""

# ruff: noqa: E501

from pathlib import Path

import numpy as np
from scipy.stats import skellam

from tests.reference import nipoti, papers, published
from xgstream.reference import compare

PAGE = Path(__file__).resolve().parents[2] / "docs" / "papers.md"


def table(headings, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def interval(band, style="+.3f"):
    return f"{band.mean:{style}} ({band.low:{style}}, {band.high:{style}})"


def effects_table(paper, models):
    """Attack, then defence, each as the paper has it and from each of our models."""
    sources = {"paper": papers.theirs(paper)} | {model.method: papers.ours(model, paper) for model in models}
    headings = [f"{skill}, {source}" for skill in ("Attack", "Defence") for source in sources]
    values = np.stack(list(sources.values()), axis=-1).reshape(len(paper), -1)
    return table(
        ["Team", *headings],
        ([team, *map("{:+.3f}".format, row)] for team, row in zip(paper, values, strict=True)),
    )


def correlation_rows(paper, models):
    found = np.array([papers.correlations(model, paper) for model in models]).T
    return [
        [f"Correlation with the paper's {skill}", "", *map("{:.3f}".format, row)]
        for skill, row in zip(("attack", "defence"), found, strict=True)
    ]


def implied(home, away):
    """Return the result's chances at the mean effects that Cengiz et al. print."""
    (home_attack, home_defence), (away_attack, away_defence) = map(published.CENGIZ_EFFECTS.get, (home, away))
    log_rates = [published.CENGIZ_HOME + home_attack + away_defence, away_attack + home_defence]
    margin = skellam(*np.exp(np.add(log_rates, published.CENGIZ_INTERCEPT)))
    return margin.sf(0), margin.pmf(0), margin.cdf(-1)


def cengiz():
    model, paper = papers.cengiz(), published.CENGIZ_EFFECTS
    effects, gap = model.effects(), abs(papers.ours(model, paper) - papers.theirs(paper)).max()
    chances = papers.table_3()
    forecasts = (
        [" v ".join(match), *(" / ".join(map("{:.3f}".format, row)) for row in (printed, implied(*match), chances[match])),
         f"{abs(chances[match] - printed).max():.3f}"]
        for match, printed in published.CENGIZ_FORECASTS.items()
    )  # fmt: skip
    errors = (
        [each.method, *published.CENGIZ_ERRORS.get(each.method, ("", "")),
         f"{each.scores.rmse:.3f}", f"{each.scores.mape:.1%}", f"{each.scores.rps:.4f}"]
        for each in compare(papers.season("super-lig-2008-09"), list(published.CENGIZ_ERRORS))
        if each.scores.rmse is not None
    )  # fmt: skip
    levels = [
        ["Home", published.CENGIZ_HOME, interval(effects.home, ".4f")],
        ["Intercept", published.CENGIZ_INTERCEPT, interval(effects.intercept, ".4f")],
    ]
    return f"""
## Cengiz et al. (2012): Süper Lig 2008/09

Cengiz, Murat, Koç and Şenel, *A Bayesian Computation for the Prediction of Football Match Results Using
Artificial Neural Network*. `loglinear` is fitted to the season less the six matches of Table 3.

{table(["Tables 1 and 2", "Paper", "Ours"], levels)}

{effects_table(paper, [model])}

The largest gap is {gap:.3f}, where the paper's own posterior sds are 0.12 to 0.20.

{table(["Table 3: home / draw / away", "Paper", "From its Tables 1 and 2", "Ours", "Our largest gap"], forecasts)}

The paper heads its columns home, away, draw, but the numbers fit only as home, draw, away.
Trabzonspor's row does not reproduce, and does not follow from the paper's own effects either. We found no
cause for the smaller gap in Galatasaray's.

{table(["Table 4", "Paper's RMSE", "Paper's MAPE", "RMSE", "MAPE", "RPS"], errors)}

Table 4 cannot be reproduced. The paper gives neither its networks' sizes nor what its errors are of, and
an RMSE near 3 is far above that of always forecasting the mean number of goals. It splits 75/25 at random;
we hold out the last quarter, so that no forecast learns from a later match. `glm` stands in for its
classical log-linear model, and `loglinear` is its Bayesian one.
"""


def galea():
    paper, models = published.GALEA_EFFECTS, [papers.galea("mixture"), papers.galea("hierarchical")]
    summary = [
        *correlation_rows(paper, models),
        ["Home", published.GALEA_HOME, *(interval(model.effects().home, ".3f") for model in models)],
        ["DIC", published.GALEA_DIC, *(f"{model.diagnostics.dic:.1f}" for model in models)],
        ["Effective parameters", published.GALEA_DIC_PARAMETERS,
         *(f"{model.diagnostics.dic_parameters:.1f}" for model in models)],
    ]  # fmt: skip
    glm, regressions = papers.galea("glm"), []
    for side, (form, aic, bic) in published.GALEA_GLM.items():
        name, criteria = side.replace("_", " "), getattr(glm.diagnostics, side)
        regressions += [
            [f"Form, on {name}", "{:+.3f} ({:+.3f}, {:+.3f})".format(*form),
             interval(glm.effects().terms[f"form_on_{side}"])],
            [f"AIC / BIC, {name}", f"{aic:.1f} / {bic:.1f}", f"{criteria.aic:.1f} / {criteria.bic:.1f}"],
        ]  # fmt: skip
    return f"""
## Galea (2011): Serie A 1994/95

Galea, *Modelling Football Data*, University of Malta, after Baio and Blangiardo.

{table(["Tables 5.2 and 5.4", "Paper", "`mixture`", "`hierarchical`"], summary)}

{effects_table(paper, models)}

- The paper's model has no intercept, and its uncentred defence effects stand in for one. Its effects are
  centred here, and its home effect is not strictly the same quantity as ours.
- The paper gave each team a prior group from general perception, and our copy does not list them. We give
  every team the same chance of each group. That is the likely reason why its effects cluster more, with
  fewer effective parameters and a lower DIC.

{table(["Tables 5.8 to 5.10", "Paper", "`glm`"], regressions)}

Form is the home team's points from its last six matches, less the away team's. The paper takes the first
round's from the 1993/94 table without saying how; we use the difference in final places, with promoted
teams last. It also counts match days as blocks of nine rows, where we count each team's own matches.
"""


def chile():
    paper, models = published.CHILE_EFFECTS, [papers.chile("hierarchical"), papers.chile("loglinear")]
    terms, points = models[0].effects().terms, models[0].points()
    summary = [
        ["Five best attacks", ", ".join(list(paper)[:5]), *(", ".join(papers.best_attacks(m)) for m in models)],
        *correlation_rows(paper, models),
        ["Home", f"{published.CHILE_HOME:.3g}", *(interval(model.effects().home, ".3f") for model in models)],
        ["Spread of attack", published.CHILE_ATTACK_SPREAD, interval(terms["attack_spread"], ".3f"), ""],
        ["Spread of defence", published.CHILE_DEFENCE_SPREAD, interval(terms["defence_spread"], ".3f"), ""],
        ["LOO elpd", published.CHILE_ELPD,
         *(f"{model.diagnostics.loo.elpd:.1f} ± {model.diagnostics.loo.se:.1f}" for model in models)],
        ["Divergent steps", f"{published.CHILE_DIVERGENT_SHARE:.1%}", *(m.diagnostics.divergences for m in models)],
    ]  # fmt: skip
    standings = (
        [place, team, row.observed, interval(row.expected, ".1f"), list(paper).index(team) + 1]
        for place, (team, row) in enumerate(points.items(), 1)
    )
    return f"""
## The Chilean study: Primera División 2020

*Is Football/Soccer Purely Stochastic, Made Out of Luck, or Maybe Predictable? How Does Bayesian Reasoning
Assess Sports?* The last five matches are held out, as there.

{table(["Tables 1 to 3", "Paper", "`hierarchical`", "`loglinear`"], summary)}

{effects_table(paper, models)}

- The paper's home effect is not identified: its quartiles are about ±6 billion. Its finding of no home
  advantage rests on that, and the data do show one.
- UCH and PAL are all but level, here and in the paper.
- The paper has no intercept, so its attack effects are centred here.
- The paper treats τ as a spread, on which its Gamma(0.1, 0.1) prior favours zero, and its defence effects
  all but vanish. We put that prior on the precision, as Baio and Blangiardo do.
- An elpd of −15.4 is the size expected of five matches. Ours is over all {len(models[0].results)} fitted ones.

The paper predicts the standings by attack alone. We rank by expected points, from `hierarchical`:

{table(["Place", "Team", "Points won", "Expected", "Paper's place"], standings)}
"""


def thesis():
    models = {"Goals only": papers.thesis(False), "With statistics": papers.thesis(True)}
    scores = (
        [name, f"{model.scores().rps:.4f}", f"{model.scores().log_loss:.4f}"]
        for name, model in models.items()
    )
    weights = (
        [name.replace("_", " "), interval(band)] for name, band in papers.thesis(True).effects().terms.items()
    )
    ledgers = {
        (name, rule): model.bets(rule)
        for name, model in models.items()
        for rule in ("portfolio", "min-variance")
    }
    bets = (
        [*key, len(ledger.stakes), f"{ledger.stakes.sum():.1f}", f"{ledger.profits.sum():+.1f}",
         interval(ledger.roi, "+.1%")]
        for key, ledger in ledgers.items()
    )  # fmt: skip
    gains = sum(ledger.roi.low > 0 for ledger in ledgers.values())
    return f"""
## The Rue–Salvesen thesis: Premier League 2011/12

The excerpt we have of this master's thesis ends before its results, so there are no published figures to
set beside ours. We run its experiment: train on the first 190 matches, then bet on the other 190 from a
bankroll of 100, without refitting. The odds are football-data.co.uk's, where the thesis used oddsportal's.

{table(["`rue-salvesen`", "RPS", "Log loss"], scores)}

{table(["Model", "Rule", "Bets", "Staked", "Profit", "Return"], bets)}

Of these {len(ledgers)} intervals, {gains or "none"} lie wholly above zero, which a profit needs to count as more than luck.

{table(["Statistic", "Effect of one sd"], weights)}

- A match's statistics are known only after it, so we use each team's average over earlier matches.
- Equations 4.6 and 4.7 add percentages and counts unweighted. We standardise each and estimate its weight.
- Equation 4.5 as printed sets team A's attack against its own defence, and gives γ the same sign for both
  teams. We follow Rue and Salvesen: the opponent's defence, and opposite signs.
- Strengths drift as Gaussian Brownian motion. The thesis imitates that with beta distributions, in an
  appendix that the excerpt lacks.
"""


def convergence():
    models = {
        "Süper Lig": [papers.cengiz()],
        "Serie A": map(papers.galea, ("mixture", "hierarchical")),
        "Chile": map(papers.chile, ("hierarchical", "loglinear")),
        "Premier League": [papers.thesis(False)],
        "Premier League, with statistics": [papers.thesis(True)],
    }
    rows = (
        [data, f"`{model.method}`", f"{run.r_hat:.3f}", f"{run.ess:,.0f}", run.divergences, run.verdict]
        for data, fits in models.items()
        for model in fits
        for run in [model.diagnostics]
    )
    headings = ["Data", "Method", "Worst R-hat", "Least ESS", "Divergences", "Verdict"]
    return f"\n## Convergence\n\n{table(headings, rows)}\n"


INTRODUCTION = """# The papers' figures beside ours

One paper on shots, and four on team strength. Those four are refitted on their own data with the
[batch models](batch-models.md) at their default settings.
Brackets hold 95% intervals. Team effects are centred on zero and higher is better, so
Cengiz et al.'s and Galea's defence effects have their sign turned. Our vague priors are
[narrower than the papers'](batch-models.md#the-models). With the real data in `../shared/data`, this command
writes the page:

```text
python -m tests.reference.page
```

Shots are from Understat, results from football-data.co.uk and ProfNascimento/GLM_Chilean_Soccer_League, and match statistics from
the Premier League. `tests/reference/test_papers.py` checks the figures that reproduce.
"""

if __name__ == "__main__":
    sections = nipoti.section(table), cengiz(), galea(), chile(), thesis(), convergence()
    PAGE.write_text(INTRODUCTION + "".join(sections), "utf-8")
