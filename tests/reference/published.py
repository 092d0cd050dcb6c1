"""Figures as the papers print them, under the team names of our data files.

Cengiz et al.'s and Galea's defence effects count goals conceded, so their sign is the opposite of ours.
"""

# Cengiz et al. (2012), Tables 1 and 2: attack and defence
CENGIZ_HOME, CENGIZ_INTERCEPT = 0.3073, 0.003371
CENGIZ_EFFECTS = {
    "Ankaraspor": (-0.1705, -0.01591),
    "Antalyaspor": (-0.2284, -0.01906),
    "Besiktas": (0.3302, -0.3297),
    "Bursaspor": (0.09943, -0.1291),
    "Buyuksehyr": (-0.1101, 0.08286),
    "Denizlispor": (-0.07572, 0.2056),
    "Eskisehirspor": (0.06513, 0.1535),
    "Fenerbahce": (0.3376, -0.14),
    "Galatasaray": (0.2934, -0.06114),
    "Gaziantepspor": (0.08419, 0.1286),
    "Genclerbirligi": (-0.09018, 0.1008),
    "Hacettepespor": (-0.55, 0.3803),
    "Kayserispor": (-0.2269, -0.4748),
    "Kocaelispor": (0.1467, 0.5573),
    "Konyaspor": (-0.1934, 0.07554),
    "Ankaragucu": (-0.163, 0.0967),
    "Sivasspor": (0.2236, -0.4052),
    "Trabzonspor": (0.2309, -0.2065),
}
# Table 3, whose columns are home, draw and away despite their headings
CENGIZ_FORECASTS = {
    ("Antalyaspor", "Ankaragucu"): (0.4331, 0.2916, 0.2753),
    ("Trabzonspor", "Fenerbahce"): (0.3707, 0.246, 0.3833),
    ("Konyaspor", "Ankaraspor"): (0.3623, 0.3074, 0.3303),
    ("Galatasaray", "Sivasspor"): (0.3930, 0.2676, 0.3394),
    ("Buyuksehyr", "Bursaspor"): (0.3277, 0.2851, 0.3871),
    ("Genclerbirligi", "Kayserispor"): (0.2949, 0.3371, 0.368),
}
# Table 4: RMSE and MAPE, under the nearest of our methods
CENGIZ_ERRORS = {
    "glm": (3.128, 5.876),
    "mlp": (2.983, 4.976),
    "rbf": (2.976, 4.983),
    "loglinear": (2.441, 3.805),
}

# Galea (2011), Table 5.2: attack and defence
GALEA_HOME = 0.4919
GALEA_EFFECTS = {
    "Bari": (-0.02083, -0.04996),
    "Brescia": (-0.5688, 0.2675),
    "Cagliari": (-0.02697, -0.2468),
    "Cremonese": (-0.2481, -0.2662),
    "Fiorentina": (0.3537, 0.227),
    "Foggia": (-0.2732, 0.03375),
    "Genoa": (-0.2382, 0.02213),
    "Inter": (-0.158, -0.3145),
    "Juventus": (0.3164, -0.325),
    "Lazio": (0.4007, -0.2963),
    "Milan": (0.2546, -0.3261),
    "Napoli": (-0.02067, -0.01576),
    "Padova": (-0.1918, 0.2175),
    "Parma": (0.2307, -0.3392),
    "Reggiana": (-0.4164, 0.1913),
    "Roma": (0.0367, -0.4264),
    "Sampdoria": (0.234, -0.2775),
    "Torino": (0.02676, 0.01925),
}
GALEA_DIC, GALEA_DIC_PARAMETERS = 1722.99, 21.927  # Table 5.4
# Tables 5.8 to 5.10: the form effect with its 95% interval, AIC and BIC
GALEA_GLM = {
    "home_goals": ((-0.027, -0.051, -0.002), 959.556, 1093.605),
    "away_goals": ((0.025, -0.005, 0.056), 813.567, 947.616),
}

# The Chilean study, Table 2: attack, best first, and defence
CHILE_EFFECTS = {
    "UCA": (0.4999, 0.0084),
    "ULC": (0.4185, -0.0042),
    "UES": (0.3616, -0.0254),
    "UCH": (0.2636, 0.0104),
    "PAL": (0.2535, -0.008),
    "AIT": (0.2208, -0.0219),
    "COB": (0.1965, -0.0013),
    "HUA": (0.183, -0.0077),
    "DAN": (0.1583, -0.0044),
    "SWA": (0.142, -0.0249),
    "OHI": (0.1107, 0.0014),
    "CUN": (0.1061, -0.0235),
    "DIQ": (0.0711, -0.0114),
    "UCO": (0.0687, -0.0105),
    "EVE": (0.0519, -0.0058),
    "DLS": (0.0082, -0.0002),
    "CCO": (-0.0311, -0.0051),
    "COU": (-0.059, -0.0097),
}
CHILE_HOME, CHILE_ATTACK_SPREAD, CHILE_DEFENCE_SPREAD = 1.37e8, 0.2729, 0.0343
CHILE_ELPD = -15.4  # Table 1, for both of its models
CHILE_DIVERGENT_SHARE = 0.0158  # Table 3
