"""Our name for each column, and the headings it is known by, the surest first.

Headings are compared without case, spaces or punctuation.
"""

_SPELLINGS = {
    # Any table
    "match": "matchid gameid fixtureid match",
    "fixture": "fixture game",
    "date": "date kickoff matchdate gamedate datetime kickofftime utcdate dateutc",
    "time": "time kickofftime ko",
    "competition": "competition div division league tournament",
    "season": "season",
    "neutral": "neutral neutralvenue",
    "home": "hometeam hteam hometeamname teamhome homename home team1",
    "away": "awayteam ateam awayteamname teamaway awayname away visitor visitors team2",
    "home_goals": "homegoals hgoals fthg hg homescore goalshome scorehome hometeamgoals hometeamscore score1",
    "away_goals": "awaygoals agoals ftag ag awayscore goalsaway scoreaway awayteamgoals awayteamscore score2",
    "team": "team teamname club squad",
    "opponent": "opponent opposition opponents opp",
    "side": "ha homeaway homeoraway side ishome venue",
    # Shots
    "id": "shotid eventid id",
    "type": "type event eventtype action",
    "period": "period half periodid",
    "minute": "minute min mins minutes matchminute",
    "added": "added addedtime minadded stoppage stoppagetime",
    "second": "second sec secs seconds",
    "x": "x locationx startx shotx posx xpos positionx xposition xcoord xcoordinate",
    "y": "y locationy starty shoty posy ypos positiony yposition ycoord ycoordinate",
    "goal": "goal isgoal scored goalscored goals",
    "outcome": "outcome shotoutcome shotresult result",
    "own_goal": "owngoal isowngoal og",
    "red_card": "redcard sentoff",
    "player": "player playername shooter",
    "body": "body bodypart shotbodypart shottype foot",
    "situation": "situation playpattern playtype",
    "penalty": "penalty ispenalty pen",
    "header": "header isheader headed",
    "assist": "lastaction assisttype assist",
    "assisted": "assisted playerassisted assistplayer assistedby",
    "technique": "technique shottechnique",
    "first_time": "firsttime",
    "under_pressure": "underpressure",
    "provider_xg": "providerxg xg expectedgoals",
    # Results
    "score": "score ft fulltime finalscore result",
    "home_shots": "homeshots hs shotshome",
    "away_shots": "awayshots as shotsaway",
    "home_xg": "homexg xghome xg1",
    "away_xg": "awayxg xgaway xg2",
    "goals_for": "goalsfor gf",
    "goals_against": "goalsagainst ga",
    "home_odds": "homeclose homeodds oddshome oddsh oddh odds1 1",
    "draw_odds": "drawclose drawodds oddsdraw oddsd oddd oddsx draw x",
    "away_odds": "awayclose awayodds oddsaway oddsa odda odds2 2",
    "over_odds": "over25close over25 overodds oddsover25",
    "under_odds": "under25close under25 underodds oddsunder25",
    "home_open": "homeopen",
    "draw_open": "drawopen",
    "away_open": "awayopen",
    "over_open": "over25open overopen",
    "under_open": "under25open underopen",
}
HEADINGS = {field: spellings.split() for field, spellings in _SPELLINGS.items()}
# Digits are left out, as they would make a row of scores look like a header.
KNOWN = {heading for headings in HEADINGS.values() for heading in headings if not heading.isdigit()}
