import io

import pytest

from tiltpoint.base.errors import InputError
from tiltpoint.running.log import open_log, read_log

RECORDS = [{"name": "črna\nprst", "seconds": 0.1}, {"name": "a\udcff\u2028"}, {"nested": {"a": [1]}}]


def opened(path, **run):
    return open_log(path, kind="test", run={"limit": (1, 2), **run})


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "log.jsonl"
    with opened(path) as log:
        log.append(*RECORDS)
    return path


def test_a_kill_at_any_byte_loses_only_the_unfinished_record(path):
    whole = path.read_bytes()
    ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    for cut in range(ends[0], len(whole) + 1):
        path.write_bytes(whole[:cut])
        kept = RECORDS[: sum(end <= cut for end in ends[1:])]
        with opened(path) as log:
            assert list(log.earlier) == kept
            log.append({"more": 1})
        assert read_log(io.BytesIO(path.read_bytes()), "log", kind="test").records == [*kept, {"more": 1}]


def test_an_empty_file_starts_a_log(path):
    path.write_bytes(b"")
    with opened(path) as log:
        log.append(*RECORDS)
    assert read_log(io.BytesIO(path.read_bytes()), "log", kind="test")[:2] == ({"limit": [1, 2]}, RECORDS)


def test_a_log_resaved_by_notepad_still_resumes(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    with opened(path) as log:
        assert list(log.earlier) == RECORDS


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"my only copy", "not a Tiltpoint"),
        (lambda data: data.replace(b'"test"', b'"other"'), "not a Tiltpoint"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "later release"),
        (lambda data: data.replace(b"[1, 2]", b"[3]"), r"different run.*limit \(was \[3\]\)"),
        (lambda data: data.replace(b"0.1}", b"0."), "line 2: this line is damaged"),
    ],
)
def test_other_files_are_refused_and_left_alone(path, spoil, message):
    data = spoil(path.read_bytes())
    path.write_bytes(data)
    with pytest.raises(InputError, match=message), opened(path):
        pass
    assert path.read_bytes() == data


def test_a_second_writer_is_refused(path):
    with opened(path), pytest.raises(InputError, match="another run is writing"), opened(path):
        pass


def test_an_older_log_takes_the_new_version_with_its_next_record(tmp_path):
    path = tmp_path / "log"
    with open_log(path, kind="k", run={}) as log:
        log.append({"n": 1})
    old = path.read_bytes()
    with open_log(path, kind="k", run={}, version=2) as log:
        log.append()
    assert path.read_bytes() == old
    with open_log(path, kind="k", run={}, version=2) as log:
        log.append({"n": 2})
    assert path.read_bytes() == old.replace(b'"version": 1', b'"version": 2') + b'{"n": 2}\n'
    with pytest.raises(InputError, match="a later release"), open_log(path, kind="k", run={}):
        pass
