"""The columns that survey tools add to the answers."""

from covey.data.names import squeezed

_TOOLS = {  # the names that give a tool away, and its other columns
    "Qualtrics": (
        "responseid recordeddate durationinseconds distributionchannel userlanguage",
        "startdate enddate status responsetype ipaddress progress finished recipientlastname recipientfirstname "
        "recipientemail externalreference externaldatareference locationlatitude locationlongitude qrecaptchascore",
    ),
    "SurveyMonkey": (
        "collectorid",
        "respondentid startdate enddate datecreated datemodified ipaddress emailaddress firstname lastname customdata1",
    ),
    "Microsoft Forms": ("completiontime", "id starttime email name lastmodifiedtime totalpoints quizfeedback"),
    "LimeSurvey": (
        "lastpage startlanguage",
        "id responseid submitdate datesubmitted seed startdate datestarted datestamp datelastaction ipaddr refurl",
    ),
    "Typeform": ("networkid", "startdateutc stagedateutc submitdateutc responsetype tags ending"),
    "KoboToolbox": (
        "submissiontime validationstatus",
        "start end today deviceid id uuid status notes submittedby version tags index",
    ),
    "Alchemer": ("timestarted", "responseid datesubmitted status contactid sessionid useragent latitude longitude"),
}
_ENOUGH = 3


def own_columns(names: list[str]) -> set[str]:
    """Status and Start date alone could be any table's, so a tool must show itself by several."""
    keys = {name: squeezed(name) for name in names[:100] + names[-30:]}
    found = set()
    for telling, others in _TOOLS.values():
        own = {name for name, key in keys.items() if key in f"{telling} {others}".split()}
        if len(own) >= _ENOUGH and any(keys[name] in telling.split() for name in own):
            found |= own
    questions = sum("?" in name or "[" in name or len(name.split()) > 4 for name in names)
    if keys[names[0]] == "timestamp" and questions >= len(names) / 2:  # Google Forms
        found.add(names[0])
    return found
