"""Model-written sentences on four topics, in three languages."""


def topics(text):
    return [block.strip().splitlines() for block in text.split("\n\n")]


ENGLISH = topics("""
The striker scored twice and his team won the football match
A late goal decided the football cup final
The goalkeeper saved a penalty in the league match
The coach praised his players after the team's victory
Football fans filled the stadium for the derby
The club signed a midfielder before the league season

The central bank raised interest rates to fight inflation
Inflation slowed as the economy cooled
Investors sold bonds after the bank's warning on rates
Stock markets fell on fears of a recession
The currency weakened and interest rates climbed
Economists expect the economy to grow despite inflation

Heavy rain caused floods along the river
The river burst its banks and flooded the village
Rescuers evacuated families from the rising flood water
A storm brought more rain to the flooded valley
The dam held although the water rose after the storm
Floods washed away roads after days of rain

Doctors tested a new vaccine against the virus
The hospital treated patients with severe infections
A drug slowed the disease in a trial with cancer patients
Nurses gave the vaccine to elderly patients
The virus spread and doctors warned of an epidemic
Researchers found a treatment for the rare disease
""")
GERMAN = topics("""
Der Stürmer traf zweimal und die Mannschaft gewann das Spiel
Ein spätes Tor entschied das Finale im Fußball
Der Torwart hielt einen Elfmeter für die Mannschaft
Der Trainer lobte die Spieler nach dem Sieg
Die Fans kamen zum Fußball in das Stadion
Der Verein holte einen Spieler für die Liga

Die Zentralbank erhöhte die Zinsen gegen die Inflation
Die Inflation sank und die Wirtschaft wurde schwächer
Die Anleger verkauften Anleihen wegen der Zinsen
Die Aktien fielen aus Angst vor der Rezession
Die Währung gab nach und die Zinsen stiegen
Die Wirtschaft wächst trotz der Inflation

Starker Regen brachte Hochwasser an den Fluss
Der Fluss trat über die Ufer und das Wasser stieg
Die Feuerwehr rettete Familien aus dem Hochwasser
Ein Sturm brachte noch mehr Regen in das Tal
Der Damm hielt dem Wasser nach dem Sturm stand
Das Hochwasser zerstörte nach dem Regen die Straßen

Die Ärzte testeten einen Impfstoff gegen das Virus
Das Krankenhaus behandelte die Patienten mit der Infektion
Ein Medikament bremste die Krankheit bei den Patienten
Die Patienten bekamen den Impfstoff in der Klinik
Das Virus breitet sich aus und die Ärzte warnen
Die Forscher fanden eine Therapie für die Krankheit
""")
JAPANESE = topics("""
サッカーの試合で選手がゴールを決めた
日本代表はサッカーの試合に勝った
監督はサッカー選手をほめた

中央銀行はインフレのため金利を上げた
インフレで銀行の金利が上がった
金利の上昇でインフレが落ち着いた
""")


def pages_of(*languages):
    """The pages, and each one's topic."""
    pairs = [({"text": text}, topic) for each in languages for topic, texts in enumerate(each) for text in texts]
    return [page for page, _ in pairs], [topic for _, topic in pairs]
