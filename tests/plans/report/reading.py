"""Reading a report back, and small models to write reports on."""

from lxml import html

import tiltpoint
from tiltpoint import Attribute, Model

MARKUP = "<script>alert(1)</script> <b x=\"'>&amp; {{ 7*7 }} {count} $a$"


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


class Read:
    """A report's tree, and the words that a person meets in it."""

    def __init__(self, source):
        self.tree = html.fromstring(source)
        self.text = text_of(self.tree.body)

    def of_class(self, name):
        return [text_of(element) for element in self.tree.find_class(name)]

    @property
    def plans(self):
        """The plans that are shown in full."""
        return [text_of(card) for card in self.tree.xpath("//*[contains(@class, 'card')][div/@class = 'changes']")]

    @property
    def labels(self):
        """The title, and what screen readers and narrow screens add to the text."""
        exposed = (
            "//*[not(ancestor::*[@aria-hidden = 'true'])]/@*[starts-with(name(), 'aria-') or name() = 'data-label']"
        )
        return " ".join(self.tree.xpath(f"{exposed}[name() != 'aria-hidden'] | //title/text()"))


def report(folder, model, alternatives=None, **options):
    tiltpoint.report(model, alternatives, output=folder / "report.html", **options)
    return Read((folder / "report.html").read_text("utf-8"))


def counting(size, mark=""):
    """The goal's value is the number of inputs that are on. No name is a word of any language."""
    off, on = f"0{mark}", f"1{mark}"
    scale = tiltpoint.Scale([off, on], descriptions=[mark, mark])
    inputs = [Attribute(f"X{n}{mark}", scale, description=mark) for n in range(size)]
    values = [f"V{n}{mark}" for n in range(size + 1)]
    goal = Attribute(f"G{mark}", values, inputs, lambda *given: values[given.count(on)])
    return Model(goal, name=f"M{mark}", description=mark), {each.name: off for each in inputs}
