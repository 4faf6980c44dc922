"""Made-up documents on a few subjects, each with two branches. An id begins with its subject and branch."""

import random

SUBJECTS = {
    "grain": ("wheat harvest farmer tonnes crop", "drought rain soil irrigation", "export tariff cargo quota"),
    "space": ("rocket launch orbit mission crew", "moon lander crater rover", "satellite antenna signal relay"),
    "music": ("concert album singer tour song", "violin orchestra symphony opera", "guitar drummer festival amplifier"),
    "chess": ("chess gambit checkmate pawn bishop", "tournament prize arbiter rating", "puzzle study endgame rook"),
}


def documents(subject, count, first=0):
    common, *branches = (words.split() for words in SUBJECTS[subject])
    made = []
    for number in range(first, first + count):
        chance, branch = random.Random(f"{subject}{number}"), number % 2
        words = [*chance.sample(common, 4), *chance.sample(branches[branch], 3), "report", f"{subject[0]}x{number}x"]
        made.append({"id": f"{subject}-{branch}-{number}", "title": " ".join(words[:4]), "text": " ".join(words)})
    return made


def three_subjects():
    return [*documents("grain", 30), *documents("space", 24), *documents("music", 18)]
