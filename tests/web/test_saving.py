"""Saved work: on the shelf, in a file, and on the page."""

import json
import shutil
import stat
import sys
import tomllib
import uuid

import pytest
from playwright.sync_api import expect

import tiltpoint
from tests.browser import serious_findings
from tests.web.driving import (
    choose,
    click,
    enter,
    export,
    fill_terms,
    hush,
    paste_trials,
    row,
    saved,
    saved_scenario,
    try_value,
)
from tests.web.serving import EXAMPLE, FARMS, RefusedError, serving, write_rows
from tiltpoint.base import atomic
from tiltpoint.base.errors import InputError
from tiltpoint.web.contents import File
from tiltpoint.web.shelf import Shelf

SUPPLIERS = tiltpoint.example_path("suppliers.csv")


def work_on(shelf, data, *past, identity=None):
    draft = {"id": identity or str(uuid.uuid4()), "files": {"table": shelf.add(File("farms.csv", data))}}
    return {"draft": draft, "past": [earlier["draft"] for earlier in past], "future": [], "settings": {}}


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_folder_is_private_and_holds_only_what_some_work_uses(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.add(File("refused.csv", b"never opened"))
    first = work_on(shelf, b"first table")
    shelf.save(first)
    shelf.save(work_on(shelf, b"second table", identity=first["draft"]["id"]))
    assert [text in on_disk(tmp_path) for text in (b"never opened", b"first table", b"second table")] == [0, 0, 1]
    assert sys.platform == "win32" or stat.S_IMODE(shelf.folder.stat().st_mode) == 0o700


def test_a_failed_write_leaves_the_earlier_work_whole_and_the_new_files_in_use(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    shelf = Shelf(tmp_path)
    shelf.save(first := work_on(shelf, b"first"))
    second = work_on(shelf, b"second", identity=first["draft"]["id"])
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"(?i)space|full"):
        patch.setattr(atomic.os, "fsync", full)
        shelf.save(second)
    assert [each.work for each in Shelf(tmp_path).recent()] == [first]
    shelf.save(second)
    assert Shelf(tmp_path).read(**second["draft"]["files"]["table"]).data == b"second"


def test_two_servers_that_go_on_from_the_same_work_both_keep_theirs(tmp_path):
    first, one, other = (Shelf(tmp_path) for _ in range(3))
    first.save(start := work_on(first, b"start"))
    ours, theirs = (work_on(s, data, start, identity=start["draft"]["id"]) for s, data in [(one, b"a"), (other, b"b")])
    one.save(ours)
    other.save(theirs)
    kept = [each.work for each in first.recent()]
    assert (len(kept), ours in kept, theirs in kept) == (2, True, True)


def test_deleted_work_leaves_nothing_behind_even_in_the_history_of_other_work(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.save(secret := work_on(shelf, b"confidential"))
    shelf.save(later := work_on(shelf, b"public", secret))
    shelf.delete(next(each.name for each in shelf.recent() if each.work == secret))
    assert [each.work for each in shelf.recent()] == [later | {"past": []}]
    assert (b"confidential" in on_disk(tmp_path), b"public" in on_disk(tmp_path)) == (False, True)


def test_work_that_cannot_be_read_is_left_alone_and_a_damaged_file_is_never_used(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.save(work := work_on(shelf, b"table"))
    (later := shelf.folder / "a.b.json").write_text('{"format": "tiltpoint work", "version": 2}')
    ref = work["draft"]["files"]["table"]
    (shelf.folder / "files" / ref["digest"]).write_bytes(b"tabel")
    with pytest.raises(InputError, match="gone or damaged"):
        shelf.read(**ref)
    shelf.delete(later.name)
    assert (len(shelf.recent()), later.exists()) == (1, True)


def test_work_that_arrives_late_does_not_replace_newer_work(serve):
    served = serve()
    first, second = (work_on(served.session.shelf, data) for data in (b"first", b"second"))
    served.ask("saving/keep", version=2, work=second)
    served.ask("saving/keep", version=1, work=first)
    assert served.ask("pulse", version=0)["work"] == second


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda data: data[:-9], "cut short"),
        (lambda data: b"a,b\n1,2", "not work saved by Tiltpoint"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "a later release"),
        (lambda data: data.replace(b'"id":"', b'"id":"../'), "damaged"),
        (lambda data: json.dumps(json.loads(data) | {"contents": {}}).encode(), "farms.csv: the saved copy"),
    ],
    ids=range(5),
)
def test_a_bad_file_of_work_is_refused(serve, spoil, said):
    served = serve()
    data = served.ask("saving/file", work=work_on(served.session.shelf, b"table"))
    with pytest.raises(RefusedError, match=said):
        serve().send("saving/read", spoil(data), name="theirs.tiltpoint")


def do_some_work(page):
    try_value(page, "Cover crops", "most")
    row(page, "Slope").locator("[aria-pressed]").click()
    paste_trials(page, SUPPLIERS.read_text("utf-8"))
    fill_terms(page)
    click(page, "One step at a time")
    click(page, "Get the next trial")
    enter(page.get_by_label("Result of"), "40,5")
    saved(page)


def expect_that_work(page):
    expect(page.get_by_label("Result of")).to_have_value("40.5")
    expect(page.locator(".summary")).to_contain_text("Spent so far: 60")
    click(page, "Alternative")
    expect(page.locator(".headline")).to_contain_text("Ashby Grange is fair with your changes")
    assert tomllib.loads(saved_scenario(page).decode()) == {"fix": ["Slope"]}


def test_the_next_start_offers_the_work_and_can_delete_it(visit, tmp_path):
    with serving(tmp_path, **EXAMPLE) as served:
        do_some_work(page := visit(served))
        page.close()
    page = visit(data=tmp_path)
    page.locator(".recent li").wait_for()
    assert serious_findings(page) == []
    page.get_by_role("button", name="a scenario · 1 changed alternative · 1 trial").click()
    expect_that_work(page)
    click(page, "Undo")
    expect(page.get_by_label("Result of")).to_have_value("")

    click(page, "Open")
    click(page, "Recent work…")
    page.get_by_label("Delete farm.dxi").click()
    click(page, "Delete for good")
    expect(page.locator("dialog")).to_contain_text("There is none yet")
    assert on_disk(tmp_path) == b""


def test_resumed_work_catches_up_with_a_table_that_changed_meanwhile(visit, tmp_path):
    files = {"model": EXAMPLE["model"], "table": write_rows(tmp_path / "farms.csv", FARMS)}
    with serving(tmp_path, **files) as served:
        try_value(page := visit(served), "Cover crops", "most")
        saved(page)
        page.close()
    write_rows(files["table"], FARMS[4::-1])
    page = visit(data=tmp_path, **files)
    page.locator(".notices").get_by_text("Recent work…").click()
    page.locator(".recent li button").first.click()
    expect(page.locator(".files")).to_contain_text("5 alternatives")
    expect(page.locator(".headline")).to_contain_text("Ashby Grange is fair with your changes")


def test_work_goes_to_a_colleague_as_one_file_and_opening_it_can_be_undone(visit, tmp_path):
    do_some_work(page := visit(**EXAMPLE))
    file = shutil.copy(export(page, "Open", "Save this work"), tmp_path / "farm.tiltpoint")
    assert json.loads(file.read_bytes())["work"]["past"] == []

    theirs = visit(**EXAMPLE)
    try_value(theirs, "Debt", "unknown")
    choose(theirs, "Work from a file", file)
    expect_that_work(theirs)
    click(theirs, "Undo")
    expect(row(theirs, "Debt")).to_contain_text("was")
    expect(row(theirs, "Cover crops")).not_to_contain_text("was")


def test_opening_another_model_can_be_undone_and_leaves_the_work_among_the_recent(visit, tmp_path):
    page = visit(**EXAMPLE)
    try_value(page, "Cover crops", "most")
    choose(page, "Model", shutil.copy(EXAMPLE["model"], tmp_path / "other.dxi"))
    expect(page.locator(".files")).to_contain_text("other.dxi")
    saved(page)
    assert len(page.served.session.shelf.recent()) == 2
    page.reload()
    click(page, "Undo")
    expect(page.locator(".headline")).to_contain_text("Ashby Grange is fair with your changes")


def test_changes_made_while_the_server_is_down_can_be_rescued(visit, tmp_path):
    with serving(tmp_path, **EXAMPLE) as served:
        try_value(page := visit(served), "Cover crops", "most")
        saved(page)
    row(page, "Slope").locator("[aria-pressed]").click()
    with page.expect_download() as download:
        page.get_by_text("Save them as a file").click()
    download.value.save_as(tmp_path / "rescued.tiltpoint")
    hush(page, "ERR_CONNECTION", "ERR_EMPTY")
    page = visit(data=tmp_path)
    choose(page, "Work from a file", tmp_path / "rescued.tiltpoint")
    expect(page.locator(".headline")).to_contain_text("with your changes")
    expect(page.get_by_label("Lock Slope")).to_have_attribute("aria-pressed", "true")


def test_a_data_folder_that_cannot_be_written_is_reported_and_the_page_still_works(visit, tmp_path):
    (blocked := tmp_path / "data").write_text("a file")
    page = visit(data=blocked, **EXAMPLE)
    try_value(page, "Cover crops", "most")
    expect(page.locator(".notices")).to_contain_text("Your work is not being saved")
    expect(page.locator(".headline")).to_contain_text("with your changes")
    blocked.unlink()
    saved(page)
