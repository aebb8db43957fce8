import csv
import io
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import eigenfaces
from eigenfaces import Folder, HoldOut
from eigenfaces.evaluation import stress
from eigenfaces.methods import METHODS
from eigenfaces.report.face_space import face_space_page, space_values

MARKUP = "<b id=x>$y$ 李</b>"
SECTIONS = [
    "verdict",
    "conditions",
    "mistakes",
    "problems",
    "accuracy",
    "stress",
    "textbook",
    "space",
]
CANVAS = """() => {
  const canvas = document.querySelector("canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return [...data].filter((_, i) => i % 4 == 0);
}"""


@pytest.fixture(scope="module")
def written(faces, people, tmp_path_factory):
    """A report on a folder with one of each fault planted in it."""
    root = tmp_path_factory.mktemp("report")
    folder = shutil.copytree(faces, root / "faces")
    shutil.move(folder / "s10" / "5.pgm", folder / "s6" / "misfiled.pgm")
    Image.open(folder / "s11" / "1.pgm").resize((184, 224)).save(folder / "s11" / "large.jpg")
    Image.new("L", (92, 112), 200).save(folder / "s12" / "wall.png")
    (folder / "s12" / "broken.jpg").write_bytes(b"\xff\xd8 cut short")
    (folder / "lone").mkdir()
    shutil.copy(people["s40"][0], folder / "lone")
    Image.open(people["s5"][9]).point(lambda grey: grey // 100).save(folder / "s5" / "night.png")
    dark = np.asarray(Image.open(people["s5"][8])) * np.linspace(1, 0.1, 92)
    Image.fromarray(dark.astype(np.uint8)).save(folder / "s5" / "side.png")
    with (root / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("image", "name", "condition")]
        for path in sorted(folder.glob("*/*")):
            name = MARKUP if path.parent.name == "s5" else path.parent.name
            rows.append((path.relative_to(folder), name, "<i>" if path.stem == "side" else "usual"))
        csv.writer(file).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stress, "PROBES", 3)
        report = eigenfaces.write_report(
            Folder(folder, root / "labels.csv"), root / "report.html", hold_out=HoldOut(folds=3)
        )
    return report, root / "report.html"


@pytest.fixture
def opened(chromium):
    """Opens a file, and afterwards checks that it asked for nothing else and raised nothing."""
    page, faults = chromium.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert not [fault for fault in faults if not str(fault).startswith("data:")]


def test_planted_faults_are_found(written):
    problems, advice = written[0].problems, " ".join(written[0].advice)
    assert [(p.photo, like.name) for p, like in problems.mislabelled] == [
        ("s6/misfiled.pgm", "s10")
    ]
    assert [[p.label for p in group] for group in problems.copies] == [
        ["s11/1.pgm", "s11/large.jpg"]
    ]
    assert {photo.label for photo in problems.faceless} == {"s5/night.png", "s12/wall.png"}
    assert [skip.label for skip in problems.unreadable] == ["s12/broken.jpg"]
    assert problems.few == {"lone": 1}
    assert "s6/misfiled.pgm looks like s10" in advice and "photos of lone" in advice


def test_side_light_fools_classic_and_is_named_as_the_cause(written):
    report = written[0]
    causes = {mistake.probe.photo: mistake.cause for mistake in report.mistakes["classic"]}
    assert causes["s5/side.png"].remedy == "lit from the left"
    assert causes["s6/misfiled.pgm"].kind == "doubtful label"
    lit = report.conditions["stated"]["<i>"]
    assert (lit["classic"]["named"], lit["robust"]["named"]) == (0, 1)
    example = report.examples["light"]
    assert "s5/side.png" in [shown.photo for shown in example.faces[:2]]
    own, other = example.distances["classic"]
    first, second = (shown.face.astype(float) for shown in example.faces[:2])
    assert other < own == pytest.approx(np.square(first - second).sum(), rel=1e-2)
    rates = report.stress[0].rates
    assert rates["classic"][-1].count < rates["robust"][-1].count


def test_a_misfiled_photo_is_blamed_on_its_label_alone(written):
    report = written[0]
    (mistake,) = (m for m in report.mistakes["robust"] if m.probe.photo == "s6/misfiled.pgm")
    assert (mistake.wrong.name, mistake.cause.kind) == ("s10", "doubtful label")
    (line,) = (line for line in report.advice if re.search(r"\b(s6|s10)\b|got a wrong name", line))
    assert line.startswith("Check 1 label")


def test_every_textbook_example_shows_the_failure_that_it_claims(written):
    examples = written[0].examples
    assert {"light", "people"} <= set(examples)
    for example in examples.values():
        ought_to_be_nearer, other = example.distances["classic"]
        assert other < ought_to_be_nearer
        assert min(shown.face.mean() for shown in example.faces) > 30


def test_the_bars_on_the_page_hold_every_probe_even_those_with_no_face(written, opened):
    report, page = written[0], opened(written[1])
    assert report.conditions["brightness"]["dark"]["robust"] == Counter(faceless=1)
    total = sum((result.outcomes for result in report.results.values()), Counter())
    for key in report.conditions:
        for outcome, count in total.items():
            parts = page.locator(f"#by-{key} .bar .{outcome}").all_text_contents()
            assert sum(map(int, parts)) == count


def test_the_page_is_whole_fits_a_phone_and_prints(written, opened):
    page = opened(written[1])
    assert page.eval_on_selector_all("section", "all => all.map(s => s.id)") == SECTIONS
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert str(written[0].chosen.rank(1)) in page.inner_text("#verdict")
    assert MARKUP in page.inner_text("#mistakes") and not page.query_selector("#x")
    assert page.pdf().startswith(b"%PDF")


def test_the_sliders_rebuild_a_face(model, opened, tmp_path):
    (tmp_path / "space.html").write_text(face_space_page(model), encoding="utf-8")
    page, space = opened(tmp_path / "space.html"), model.pixel_space.leading(16)

    def drawn_is(face):
        return abs(page.evaluate(CANVAS) - face.clip(0, 255)).max() < 3

    first = model.framed("s5", page.get_by_role("button").first.get_attribute("title"))
    assert drawn_is(space.reconstruct(space.project(first.ravel())))
    page.get_by_role("button", name="Mean").click()
    assert drawn_is(space.mean)
    page.locator("input").nth(1).fill("2")
    deviation = space.singular_values[1] / len(model.gallery) ** 0.5
    assert drawn_is(space.mean + 2 * deviation * space.basis[:, 1])


def test_the_sliders_start_from_faces_that_can_be_seen(people):
    files = people["s5"] + people["s6"]
    pictures = [
        np.asarray(Image.open(file)) // (1 if i % 4 == 1 else 12)
        for i, file in enumerate(files * 2)
    ]
    pictures = [np.roll(picture, i // 20, axis=1) for i, picture in enumerate(pictures)]
    model = eigenfaces.train(pictures, [file.parent.name for file in files * 2], method="classic")
    assert [face.mean() > 60 for _, face in space_values(model)["examples"]] == [True] * 8


def test_the_face_space_suits_a_dark_phone_and_a_keyboard(model, opened, tmp_path):
    (tmp_path / "space.html").write_text(face_space_page(model), encoding="utf-8")
    page = opened(tmp_path / "space.html")

    def greys(part):
        return np.asarray(Image.open(io.BytesIO(part.screenshot())).convert("L"))

    face = greys(page.get_by_alt_text("The mean face"))
    page.emulate_media(color_scheme="dark")
    chart = greys(page.get_by_alt_text("The spectrum"))
    assert np.median(chart) < 40 and chart.max() > 200 and greys(page)[0, 0] < 40
    middle = np.s_[100:200, 120:200]
    assert (
        abs(greys(page.get_by_alt_text("The mean face"))[middle] - face[middle].astype(int)).max()
        < 5
    )
    box = page.get_by_role("slider").first.bounding_box()
    assert box["width"] > 200 and box["height"] >= 44

    page = opened(tmp_path / "space.html")
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Tab")
    assert page.evaluate("[document.activeElement.tagName, scrollY]") == ["MAIN", 0]


@pytest.mark.parametrize(("photos", "sliders"), [(1, 0), (2, 1)])
def test_a_tiny_model_has_a_page(model, opened, tmp_path, photos, sliders):
    html = face_space_page(model.refitted(model.gallery.holding(model.gallery[:photos])))
    (tmp_path / "space.html").write_text(html, encoding="utf-8")
    page = opened(tmp_path / "space.html")
    assert page.locator("input").count() == sliders
    assert page.get_by_alt_text("The mean face").is_visible()


@pytest.mark.parametrize(
    ("given", "compared"),
    [({"method": "classic"}, ["classic", "robust"]), ({"methods": list(METHODS)}, list(METHODS))],
)
def test_any_methods_can_be_compared(people, network, tmp_path, monkeypatch, given, compared):
    monkeypatch.setattr(stress, "PROBES", 1)
    for file in [file for name in ("s5", "s6", "s10") for file in people[name][:3]]:
        shutil.copy(file, tmp_path / f"{file.parent.name}_{file.name}")
    hold_out = HoldOut(per_person=2)
    report = eigenfaces.write_report(tmp_path, tmp_path / "r.html", hold_out=hold_out, **given)
    assert list(report.results) == list(report.mistakes) == list(report.stress[0].rates) == compared
    assert report.chosen.method == report.model.settings.method == compared[0]
    heading = "".join(f"<th>{method}</th>" for method in compared)
    assert heading in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("methods", ["classic", []])
def test_methods_must_be_a_list_of_some(faces, tmp_path, methods):
    with pytest.raises(eigenfaces.InputError, match="a list of at least one"):
        eigenfaces.write_report(faces, tmp_path / "report.html", methods=methods)
