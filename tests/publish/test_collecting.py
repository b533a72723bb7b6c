"""Whose each downloaded file is, and that none is lost. No notebook is run here."""

import csv
import io
import json
import unicodedata
import zipfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

pytest.importorskip("nbgrader")

from bandit_teach._publish.homework import download
from bandit_teach._publish.homework.assignments import Assignment
from bandit_teach._publish.homework.table import write_table
from bandit_teach._publish.homework.upload import write_upload
from bandit_teach.exercises.submission import typed_id


def notebook(typed=None, answer="42"):
    first = "student = ..." if typed is None else f"student = {typed!r}"
    sources = ["# The question", first, f"answer = {answer}"]
    cells = [v4.new_code_cell(source, id=f"cell-{i}") for i, source in enumerate(sources)]
    return json.dumps(v4.new_notebook(cells=cells)).encode()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            name, day = name if isinstance(name, tuple) else (name, 1)
            archive.writestr(zipfile.ZipInfo(name, (2026, 10, day, 12, 0, 0)), content, 8)
    return stream.getvalue()


@pytest.fixture
def folder(tmp_path):
    for step in ("source", "release"):
        (tmp_path / "class" / step / "hw").mkdir(parents=True)
        (tmp_path / "class" / step / "hw/hw.ipynb").write_bytes(notebook(answer="..."))
    (tmp_path / "class/nbgrader_config.py").write_text("c = get_config()\n")
    return tmp_path / "class"


def collect(folder, files, class_list=None, unpacked=False):
    """Collect, and return each student's notebook."""
    source, listed = folder.parent / "download.zip", folder.parent / "list.csv"
    source.write_bytes(zipped(files))
    if unpacked:
        zipfile.ZipFile(source).extractall(source := source.with_suffix(""))
    if class_list:
        listed.write_bytes(class_list if isinstance(class_list, bytes) else class_list.encode())
    assignment = Assignment(folder, None)
    assignment.collect(*assignment.read(source, class_list and listed))
    found = folder.glob("submitted/*/hw/hw.ipynb")
    return {path.parts[-3]: path.read_bytes() for path in found}


def records(folder):
    return Assignment(folder, None).records


@pytest.mark.parametrize("unpacked", [False, True], ids=["zip", "folder"])
@pytest.mark.parametrize(
    ("path", "ids"),
    [
        ("doejane_{id}_67890_hw.ipynb", ["12345", "678"]),
        ("submissions/doejane_LATE_{id}_67890_my_1_2_work-1.ipynb", ["12345", "678"]),
        ("doejane_{id}_67890_hw.zip/my_hw_try_2/hw.ipynb", ["12345", "678"]),
        ("{id}_1{n}_assignsubmission_file/hw.ipynb", ["Jane Doe", "José de_la Cruz"]),
        ("{id}_1{n}_assignsubmission_file_hw.ipynb", ["Jane Doe", "Al"]),
        ("Sheet_1_autumn_2030/Abgaben/Doe_Jane_{id}_7{n}/work.ipynb", ["jdoe", "j_doe"]),
        ("Sheet/van_der_Berg_Jan_{id}_7{n}/hw.ipynb", ["jan", "s001"]),
        ("{id}/work.ipynb", ["ann", "bob"]),
        ("all/{id}/hw/hw.ipynb", ["ann", "bob"]),
        ("downloads_2030_12_31/{id}.IPYNB", ["ann", "00123"]),
        ("group {n}/{id}.ipynb.txt", ["s-1", "s-2"]),
        ("hw_{id} (2).ipynb", ["ann", "=1+1"]),
        ("hw ({n}).ipynb", ["ann", "bob"]),
        ("{id}.ipynb", ["ann", "ann.b", "annb", "ann-marie"]),
        ("HW_1_{id}_attempt_2026-10-05-14-02-11_hw.ipynb", ["20260011", "20260012", "2026"]),
        ("anon_Qx{n}Ab_900{n}_hw.ipynb", ["ann", "bob"]),
        ("{id}/hand_in.zip/work/final/hw.ipynb", ["ann", "bob"]),
    ],
)
def test_the_id_is_read_from_the_path(folder, path, ids, unpacked):
    files = {path.format(id=id, n=n): notebook(id) for n, id in enumerate(ids)}
    assert collect(folder, files, unpacked=unpacked) == {id: notebook(id) for id in ids}
    assert [records(folder)[id]["accepted_id"] for id in ids] == ids


@pytest.mark.parametrize("path", ["{id}/work.ipynb", "all/{id}/work.ipynb", "all/{id}.ipynb"])
def test_an_assignment_with_no_typed_ids(folder, path):
    files = {path.format(id=id): notebook(answer=repr(id)) for id in ("ann", "bob")}
    assert collect(folder, files).keys() == {"ann", "bob"}


def test_a_copy_stays_with_its_sender_and_a_mistyped_id_keeps_its_numbers(folder):
    typed = {"ann": "ann", "bob": "ANN", "cat": "cta", "dan": "x", "eve": "x", "fay": "fay"}
    typed |= {"gus": "gus", unicodedata.normalize("NFD", "José"): "josé"}
    assert len(collect(folder, {f"{s}/work.ipynb": notebook(id) for s, id in typed.items()})) == 8
    accepted = {student: record["accepted_id"] for student, record in records(folder).items()}
    assert accepted == {id: id for id in ("ann", "fay", "gus")} | {
        "cat": "cta",
        "José": "josé",
    } | dict.fromkeys(["bob", "dan", "eve"], "")
    collect(folder, {"cta.ipynb": notebook("cta")})
    assert records(folder)["cat"]["accepted_id"] == ""


CANVAS = {"doejane_101_1_hw.ipynb": "jdoe", "nunezjose_102_2_hw.ipynb": "00123"}
MOODLE = {"Jane Doe_7_assignsubmission_file/a.ipynb": "jdoe"}
MOODLE |= {"José Núñez_8_assignsubmission_file/a.ipynb": "00123"}


@pytest.mark.parametrize("typed", [CANVAS, MOODLE], ids=["Canvas", "Moodle"])
@pytest.mark.parametrize(
    "class_list",
    [
        'Student,ID,Login\n"Doe, Jane",101.0,jdoe\n"Núñez, José",102,00123\n"Roe, Al",103,al\n',
        "Nr;Vorname;Name;Konto\r\n8;Jane;Doe;jdoe\r\n7;José;Núñez;00123\r\n9;Al;Roe;al".encode(
            "cp1252"
        ),
        "Autumn\n\nname\tmail\nJane Doe\tjdoe@x.org\nJosé Núñez\t00123@x.org\nAl\tal@x.org".encode(
            "utf-16"
        ),
        "\ufeffid\njdoe\n00123\nal\n",
    ],
    ids=["Canvas", "Excel", "e-mail", "ids only"],
)
def test_a_class_list_gives_the_ids(folder, typed, class_list, capsys):
    files = {path: notebook(id) for path, id in typed.items()}
    wanted = {id: notebook(id) for id in typed.values()}
    assert collect(folder, files, class_list) == wanted
    assert "with no hand-in: al\n" in capsys.readouterr().out
    assert collect(folder, files) == wanted  # the ids are remembered


def test_two_students_of_one_name_are_kept_apart(folder):
    files = {f"Li Wei_{n}_assignsubmission_file/hw.ipynb": notebook(f"li{n}") for n in (1, 2)}
    listed = "name,id\nLi Wei,li2\nLi Wei,li1\n"
    assert collect(folder, files, listed) == {id: notebook(id) for id in ("li1", "li2")}
    files = {f"Al_{n}_assignsubmission_file/hw.ipynb": notebook(f"al{n}") for n in (3, 4)}
    assert len(collect(folder, files)) == 4


@pytest.mark.parametrize("listed", [None, "name,id\nLi Wei,li1\nLi Wei,li2\nAl,al\nBo,bo\n"])
def test_two_students_of_one_name_who_type_one_id_are_kept_apart(folder, listed, capsys):
    files = {f"Li Wei_{n}_assignsubmission_file/hw.ipynb": notebook("li1", n) for n in (1, 2)}
    files |= {f"{id}.ipynb": notebook(id) for id in ("al", "bo")}
    assert len(collect(folder, files, listed)) == 4
    assert capsys.readouterr().out.count("cannot tell whose") == 2


@pytest.mark.parametrize("typed", ["alee", None])
def test_a_name_that_holds_a_listed_name_is_pointed_out(folder, typed, capsys):
    files = {"Ana Kim_1_assignsubmission_file/hw.ipynb": notebook("akim")}
    files |= {"Ana Kim Lee_2_assignsubmission_file/hw.ipynb": notebook(typed)}
    collect(folder, files, "name,id\nAna Kim,akim\n")
    assert "akim: check that one student sent all" in capsys.readouterr().out


CLASS = """Nr,Username,First name,Last name,Number,Group
1,#akim,Ana,Kim,20260011,A
2,#lnowak,Łucja,Nowak,20260012,A
9,#alee,Ana,Kim Lee,20260013,B
10,#bo,Bo,Li,20260014,B
"""
PEOPLE = [("akim", "Ana", "Kim"), ("lnowak", "Łucja", "Nowak"), ("alee", "Ana", "Kim Lee")]
PLATFORMS = {
    "Canvas": "{joined}_LATE_77{n}_9{day}_{name}.ipynb",
    "Moodle": "{first} {last}_{n}_assignsubmission_file/{name}.ipynb",
    "Blackboard": "HW_1_2026001{n}_attempt_2026-10-{day:02}-14-02-11_{name}.ipynb",
    "Brightspace": "10{n}-5500 - {first} {last} - Oct {day}, 2026 122 PM/{name}.ipynb",
    "ILIAS": "Sheet 1/{last}_{ascii}_{id}_{n}/{name}.ipynb",
    "by hand": "{id}/hand_in/{name}.ipynb",
}


def sent(platform, n, day=9, name="hw"):
    id, first, last = PEOPLE[n - 1]
    joined, ascii = (last + first).lower().replace(" ", ""), first.replace("Ł", "__")
    return PLATFORMS[platform].format(**locals())


@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_student_has_one_row_for_their_latest_work(folder, platform, capsys):
    """Ana Kim hands in twice, Łucja copies her under her name, and Ana Kim Lee types no id."""
    # Where the path has the date, the zip's own dates are those of the download.
    days = (2, 1) if platform in ("Blackboard", "Brightspace") else (1, 2)
    files = {
        (sent(platform, 1, 9, "hw (1)"), days[0]): notebook("akim", "'draft'"),
        (sent(platform, 1, 10, "final"), days[1]): notebook("akim"),
        sent(platform, 2, name="akim"): notebook("akim", "'copy'"),
        sent(platform, 3): notebook(),
    }
    wanted = {"akim": notebook("akim"), "lnowak": notebook("akim", "'copy'"), "alee": notebook()}
    assert collect(folder, files, CLASS) == wanted
    assert records(folder)["akim"]["file"] == sent(platform, 1, 10, "final")
    assert not records(folder)["akim"]["rivals"] and not records(folder)["lnowak"]["accepted_id"]
    assert "with no hand-in: bo\n" in capsys.readouterr().out


@pytest.mark.parametrize("platform", PLATFORMS)
def test_with_no_class_list_a_copy_never_joins_the_original(folder, platform):
    files = {sent(platform, n): notebook("akim", n) for n in (1, 2)}
    others = {sent(platform, 3): notebook("alee"), "x.ipynb": notebook("x"), "y.ipynb": notebook()}
    assert len(collect(folder, files | others)) == 5


@pytest.mark.parametrize("platform", ["Blackboard", "Brightspace"])
def test_an_unknown_sender_who_hands_in_twice_has_one_row(folder, platform):
    files = {sent(platform, 1, day): notebook(answer=day) for day in (9, 10)}
    others = {sent(platform, n): notebook(PEOPLE[n - 1][0]) for n in (2, 3)}
    assert {*collect(folder, files | others).values()} == {notebook(answer=10), *others.values()}


@pytest.mark.parametrize("class_list", [None, CLASS])
def test_anonymous_files_go_by_the_typed_id_and_say_so(folder, class_list, capsys):
    files = {f"anon_Qx7Ab_900{n}_hw.ipynb": notebook("akim", n) for n in (1, 2)}
    files |= {"anon_Zz1_9003_hw.ipynb": notebook("bo"), "anon_Yy2_9004_hw.ipynb": notebook()}
    assert collect(folder, files, class_list).keys() == {"akim", "bo", "anon_Yy2_9004"}
    assert len(records(folder)["akim"]["rivals"]) == 2
    said = capsys.readouterr().out
    assert "akim: known only by the typed id" in said and "9004: cannot tell whose" in said


def test_a_student_who_is_added_to_the_list_later_keeps_their_id(folder, capsys):
    files = {path: notebook(id) for path, id in CANVAS.items()}
    both = {"jdoe", "nunezjose_102_2"}
    assert collect(folder, files, "id,number\njdoe,101").keys() == both
    assert collect(folder, files, "id,number\njdoe,101\n00123,102").keys() == both
    assert records(folder)["nunezjose_102_2"]["id_note"] == "is 00123 in the class list"
    assert records(folder)["nunezjose_102_2"]["accepted_id"] == "00123"
    assert "no hand-in" not in capsys.readouterr().out


def test_another_class_list_is_refused(folder):
    with pytest.raises(ValueError, match="cannot be matched with the class list"):
        collect(folder, {path: notebook(id) for path, id in CANVAS.items()}, "id,name\nx,Al Roe")


def test_nbgraders_own_pattern_gives_the_id_and_the_time(folder):
    pattern = r".*_(?P<student_id>.+)_attempt_(?P<timestamp>[^_]+)_"
    with (folder / "nbgrader_config.py").open("a") as settings:
        settings.write(f"c.FileNameCollectorPlugin.named_regexp = {pattern!r}")
    files = {("S 1_ann_attempt_2026-10-09 10:00 UTC_a.ipynb", 2): notebook(answer=1)}
    files |= {("S 1_ann_attempt_2026-10-10-14-02-11_a.ipynb", 1): notebook(answer=2)}
    assert collect(folder, files) == {"ann": notebook(answer=2)}
    older = {"S 1_ann_attempt_2026-10-08_a.ipynb": notebook(answer=3)}
    assert collect(folder, older) == {"ann": notebook(answer=2)}
    assert (folder / "submitted/ann/hw/timestamp.txt").read_text() == "2026-10-10 14:02:11"


def test_every_file_is_filed_or_listed(folder, capsys):
    latest = notebook("ann", "3").decode().encode("utf-8-sig")
    files = {"ann.ipynb": notebook("ann"), "ANN.ipynb": notebook("ann", 2)}
    files |= {"._ann.ipynb": b"\0", "notes.txt": b"x", "bad.zip": b"PK"}
    files |= {".ipynb_checkpoints/ann-checkpoint.ipynb": notebook("ann"), "Al/scan.pdf": b"%PDF"}
    others = {("ann (1).ipynb", 2): latest, ("ann (2).ipynb", 3): notebook(answer="...")}
    others |= {"bob.zip": zipped({"work\\hw.ipynb": notebook("bob")})}
    assert collect(folder, files | others) == {"ann": latest, "bob": notebook("bob")}
    said = capsys.readouterr().out
    assert [name for name in [*files, "ann (2).ipynb"] if f"  {name}: " not in said] == []
    assert len([*folder.glob("earlier/ann/hw/*.ipynb")]) == 3
    assert Assignment(folder, None).students() == ["Al", "ann", "bob"]


def test_the_latest_sound_notebook_is_marked_and_all_are_kept(folder):
    first, second = notebook("ann", 1), notebook("ann", 2)
    for content, marked in [(first, first), (second, second), (first, second), (b"{", second)]:
        assert collect(folder, {"ann.ipynb": content}) == {"ann": marked}
    assert [p.read_bytes() for p in sorted(folder.glob("earlier/ann/hw/*"))] == [first, b"{"]


def test_nothing_is_written_outside_the_homework_folder(folder, capsys):
    outside = ["../a.ipynb", "x/../../../b.ipynb", f"{folder.parent}/c.ipynb", "..\\d.ipynb"]
    files = dict.fromkeys(outside, notebook("x")) | {"hw.ipynb": notebook("../../[e]")}
    assert collect(folder, files).keys() == {"_..__e_"}
    assert capsys.readouterr().out.count("leads out of the zip") == 4
    assert {path.name for path in folder.parent.iterdir()} == {"class", "download.zip"}


def test_the_limits(folder, monkeypatch, capsys):
    monkeypatch.setattr(download, "MAX_FILE", 5000)
    monkeypatch.setattr(download, "MAX_TOTAL", 20_000)
    with pytest.raises(ValueError, match="may hold at most 500 MB"):
        collect(folder, {"ann.ipynb": notebook("ann"), "zeros": bytes(20_000)})
    files = {"ann.ipynb": notebook("ann"), "bob.ipynb": notebook("bob") + b" " * 5000}
    assert collect(folder, files | {"cat.zip": zipped({"x": bytes(20_000)})}).keys() == {"ann"}
    said = capsys.readouterr().out
    assert "bob.ipynb: it has" in said and "cat.zip: it unpacks to" in said


def test_the_homework_folders_own_notebooks_are_not_collected(folder):
    (folder.parent / "ann.ipynb").write_bytes(notebook("ann"))
    assignment = Assignment(folder, None)
    files, _ = assignment.read(folder.parent, None)
    assert [str(file.path) for file in files] == ["ann.ipynb"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8"), max_size=12))
def test_any_typed_id_is_read_back(text):
    assert typed_id(nbformat.reads(notebook(text).decode(), 4)) == text.strip()


def test_ids_stay_text_in_a_spreadsheet(tmp_path):
    safe = ["ann", "José", "12345", "mark", "s1e5"]
    risky = ["=1+1", "+1", "-a", "@a", "00123", "1e5", "12-03", "MAR1", "true", "1" * 16]
    write_table(tmp_path / "marks.csv", [{"student": id, "total": 1.5} for id in safe + risky])
    content = (tmp_path / "marks.csv").read_bytes().decode()
    rows = list(csv.reader(io.StringIO(content)))
    assert rows[0] == ["\ufeffstudent", "total"]
    assert rows[1:] == [[id, "1.5"] for id in [*safe, *(f"\t{id}" for id in risky)]]


def test_a_table_is_kept_only_if_it_was_edited(tmp_path):
    table = tmp_path / "marks.csv"
    for total in (1, 2):
        write_table(table, [{"student": "ann", "total": total}])
    table.write_bytes(edited := table.read_bytes().replace(b"2", b"5"))
    write_table(table, [{"student": "ann", "total": 2}])
    assert [path.read_bytes() for path in tmp_path.glob("marks_old*.csv")] == [edited]


CANVAS_MARKS = """\
Student,ID,SIS Login ID,"HW 1 (55)",Quiz\r
    Points Possible,,,20.00,5.00\r
"Doe, Jane",101,jdoe,{},"said ""hi""\nagain"\r
"Núñez, José",102,00123,{},101.00\r
"Roe, Al",103,al,3.00,\r
"""
MOODLE_MARKS = """\
"Identifier";"Full name";"HW 1 (55)";"Maximum"
"Participant 7";"Jane Doe";"{}";"20,00"
"Participant 8";"José Núñez";"{}";"20,00\""""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("typed", "table", "half"), [(CANVAS, CANVAS_MARKS, "9.5"), (MOODLE, MOODLE_MARKS, "9,5")]
)
def test_the_upload_differs_only_in_the_totals(tmp_path, typed, table, half, encoding):
    exported, upload = tmp_path / "exported.csv", tmp_path / "upload.csv"
    exported.write_bytes(table.format("", "1").encode(encoding))
    known = {id: {"file": path} for path, id in typed.items()} | {"zoe": {"file": "zoe.ipynb"}}
    totals = {"jdoe": 17.0, "00123": 9.5, "zoe": 1.0}
    assert write_upload(exported, "hw 1 (55)", totals, known, upload) == ["zoe"]
    assert upload.read_bytes() == table.format("17", half).encode(encoding)
    with pytest.raises(ValueError, match=r"no columns called 'HW'.*'HW 1 \(55\)'"):
        write_upload(exported, "HW", totals, known, upload)
    with pytest.raises(ValueError, match="Both jdoe and zoe fit"):
        write_upload(exported, "HW 1 (55)", totals, known | {"zoe": known["jdoe"]}, upload)
