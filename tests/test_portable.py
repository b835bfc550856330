"""The portable zip is pruned by lists, which must keep up with the source. ``.ci/wine zip`` runs the zip itself."""

from portable.contents import imported, kept


def test_the_zip_keeps_whatever_the_source_imports():
    """If this fails, extend the lists in portable/contents.py."""
    modules = set(imported()) - {"lxml.etree"}  # a compiled file, where the others are taken for folders
    assert "scipy.special.ndtr" in modules
    assert [name for name in modules if not kept(f"{name.replace('.', '/')}/__init__.py")] == []
    assert kept("lxml/etree.cp313-win_amd64.pyd")
    assert not kept("scipy/stats/__init__.py")
