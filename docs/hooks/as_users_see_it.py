"""An extension of Griffe, which reads the source for the Python reference."""

import griffe


class AsUsersSeeIt(griffe.Extension):
    """Shows edits as the methods that they become, and a class's ``fields`` as one table."""

    def __init__(self, fields):
        self._fields = fields

    def on_function(self, *, func, **_):
        if func.path.startswith("tiltpoint.model.edits."):
            func.parameters = griffe.Parameters(*list(func.parameters)[1:])

    def on_class(self, *, cls, **_):
        members = [cls.all_members[name] for name in self._fields.get(cls.path, ()) if name in cls.all_members]
        rows = [
            griffe.DocstringAttribute(
                member.name, annotation=_kind(member), description=getattr(member.docstring, "value", "")
            )
            for member in members
            if member.is_attribute
        ]
        if rows and cls.docstring:
            sections = cls.docstring.parsed
            examples = [each for each in sections if isinstance(each, griffe.DocstringSectionExamples)]
            sections.insert(len(sections) - len(examples), griffe.DocstringSectionAttributes(rows))


def _kind(member):
    """A field's type without what annotates it, or the value of an enumeration's member."""
    if member.annotation is None:
        return member.value if member.name.isupper() else None
    return member.annotation.slice.elements[0] if str(member.annotation).startswith("Annotated[") else member.annotation
