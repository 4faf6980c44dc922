"""Short news items put together from model-written phrases. `meta.subject` says what each is about.

The stored fixtures were made from these very phrases, so they must stay as they are.
"""

import random

# For each subject: who, did what, and why or to what end.
PHRASES = {
    "grain": (
        "Wheat farmers|Corn growers|Grain traders|Barley producers|Flour mills|Soybean growers",
        "expect a poor harvest|delay the sowing|fill their silos|report record crop yields|plant fewer acres",
        "after a long drought|as wheat exports grow|as fertiliser runs short|while corn ripens in the fields",
    ),
    "football": (
        "The league champions|The striker and his coach|Football fans|The visiting team|The goalkeeper's club",
        "win the match|miss a penalty|score a late goal|lose the cup final|blame the referee",
        "in a full stadium|as the football season ends|after a red card|before the league derby",
    ),
    "malware": (
        "Ransomware gangs|Hackers|Botnet operators|Malware authors|Phishing crews",
        "exploit an unpatched server|steal passwords|plant a backdoor|encrypt company files|breach a firewall",
        "through a software vulnerability|with a new trojan|before a security patch|in a cyber attack",
    ),
    "space": (
        "Astronauts|Rocket engineers|Satellite builders|Space agencies|Astronomers",
        "launch a spacecraft|test a lunar lander|put a telescope into orbit|dock the capsule|recover the booster",
        "on a mission to Mars|at the space station|to study a comet|after a rocket launch",
    ),
    "banks": (
        "Central bankers|Mortgage lenders|Bond investors|Savings banks|Currency dealers",
        "raise interest rates|tighten credit|sell treasury bonds|cut lending|pay more on deposits",
        "as inflation climbs|while bond yields fall|to steady the currency|as bad loans mount",
    ),
    "health": (
        "Doctors|Hospital nurses|Vaccine makers|Surgeons|Rural clinics",
        "treat more patients|begin a drug trial|contain an infection|try a new therapy|give a second dose",
        "as the virus spreads|in crowded hospital wards|against a rare disease|during the flu epidemic",
    ),
    "other": (
        "Councillors|Painters|Teachers|Bus drivers|Bakers|Judges|Musicians|Builders|Tourists|Librarians|Sailors",
        "open a museum|go on strike|hold a festival|repair a bridge|sign a petition|publish a novel|elect a mayor"
        "|restore a theatre|stage an opera|clean the beach|lose an appeal|paint the harbour",
        "despite the snow|for the first time|after a public vote|to loud applause|at great expense|by the old castle"
        "|during the holidays|with help from neighbours",
    ),
}
SUBJECTS = [subject for subject in PHRASES if subject != "other"]
PLACES = ["Kansas", "Ontario", "Bavaria", "Kenya", "Chile", "Punjab", "Norway", "Texas", "Wales", "Japan", "Peru"]


def sentence(subject, rng):
    who, what, why = (rng.choice(phrases.split("|")) for phrases in PHRASES[subject])
    return f"{who} in {rng.choice(PLACES)} {what} {why}"


def item(name, subject):
    """The same item for the same name and subject."""
    rng = random.Random(f"{name} {subject}")
    title, text = sentence(subject, rng), f"{sentence(subject, rng)}. {sentence('other', rng)}."
    return {"id": name, "title": title, "text": text, "meta": {"subject": subject, "desk": rng.randrange(3)}}


def items(prefix, count, subjects=SUBJECTS, share=0.3):
    """`share` of them are on the subjects. Some have integer ids, some an address and a time, and some are HTML."""
    rng, made = random.Random(prefix), []
    for number in range(count):
        name = rng.randrange(10**9) if number % 7 == 3 else f"{prefix}-{number}"
        each = item(name, rng.choice(subjects) if rng.random() < share else "other")
        if number % 4 == 1:
            host = rng.choice(["wire.example", "blog.example"])
            each |= {"url": f"https://{host}/{prefix}/{number}", "time": 1_700_000_000 + number}
        if number % 5 == 2:
            each["html"] = f"<title>{each.pop('title')}</title><script>track()</script><p>{each.pop('text')}</p>"
        made.append(each)
    return made
