"""How often a table with a few accented names is read rightly: python -m benchmarks.files.encodings"""

import random

import chardet

from benchmarks.common import print_rows
from tiltpoint.base.notes import noting
from tiltpoint.base.text import decode

# Model-written, and not those on which the reader's settings were chosen.
NAMES = {
    "French": "La Chèvrerie,Bois Brûlé,Les Érables,Fontaine Bénite,Le Pré Long,Moulin à Vent,La Châtaigneraie,Besançon,"
    "Saint-André,Les Trois Frères,Clairière,Noël Père et Fils,La Crête,Sévérac,Côteaux du Lys,Mérignac",
    "Slovenian": "Pri Štefanu,Žalec,Kranjčev mlin,Ajdovščina,Sežana,Brežice,Turšič,Petrič,Češnjica,Šentjur,Ormož,"
    "Vinska klet Rožič,Pod Peščenikom,Lešnik,Košir,Mlačevo",
}
VALUES = ["low", "medium", "high", "poor", "good"]
TABLES = 200


def table(rng, names):
    """In English, with 3 to 300 rows, of which 1 to 3 have an accented name."""
    labels = [f"Farm {row}" for row in range(rng.choice([3, 12, 60, 300]))]
    for row in rng.sample(range(len(labels)), rng.randint(1, 3)):
        labels[row] = rng.choice(names.split(","))
    return "alternative,Debt,Soil\r\n" + "".join(f"{name},{','.join(rng.choices(VALUES, k=2))}\r\n" for name in labels)


def whole_file(data):
    return data.decode(chardet.detect(data)["encoding"], "replace")


def measure():
    for language, encoding in (("French", "cp1252"), ("French", "mac-roman"), ("Slovenian", "cp1250")):
        rng = random.Random(0)
        texts = [table(rng, NAMES[language]) for _ in range(TABLES)]
        readers = (lambda data: decode(data, "t.csv"), whole_file)
        right = (sum(read(text.encode(encoding)) == text for text in texts) for read in readers)
        yield f"{language}, {encoding}", *(f"{count / TABLES:.0%}" for count in right)


if __name__ == "__main__":
    with noting():
        print_rows(["Names", "Tiltpoint", "chardet on the whole file"], measure())
