"""Recipes for images, documents, sound, video, archives and web responses."""

import os
import shutil

import pytest

from tests.holder_recipes.registry import Call, raw_bytes, recipe, zeros
from tests.holder_recipes.standard import sound

recipe("soundfile.")(sound)


def picture():
    return pytest.importorskip("PIL.Image").new("RGB", (4, 4))


@recipe("PIL.")
def image(path):
    picture().save(path, "PNG")
    return Call(path, finish=lambda image: image.load())


@recipe("fitz.", "pymupdf.", "pdfplumber.", "pypdfium2.")
def pdf(path):
    picture().save(path + ".pdf")
    return Call(path + ".pdf", methods={"load_page": (0,), "get_page": (0,)})


@recipe("pikepdf.")
def pdf_to_edit(path):
    return pdf(path)._replace(opt_outs={"allow_overwriting_input": True})


@recipe("pdf2image.")
def folder_for_pages(path):
    if not shutil.which("pdftoppm"):
        pytest.skip("needs Poppler's programs")
    os.mkdir(path)
    source = pdf(os.path.abspath("source")).path
    return Call(
        path,
        before=(source,),
        finish=lambda pages: [page.load() for page in pages],
        opt_outs={"paths_only": True},
    )


@recipe("pdf2image.convert_from_bytes")
def folder_for_pages_of_bytes(path):
    call = folder_for_pages(path)
    with open(call.before[0], "rb") as source:
        return call._replace(before=(source.read(),))


@recipe("cv2.VideoWriter")
def new_video(path):
    codec = pytest.importorskip("cv2").VideoWriter.fourcc(*"MJPG")
    return Call(path + ".avi", {"fourcc": codec, "fps": 1, "frameSize": (32, 32)})


@recipe("cv2.VideoCapture")
def video(path):
    call = new_video(path)
    writer = pytest.importorskip("cv2").VideoWriter(call.path, **call.keywords)
    writer.write(zeros()[: 32 * 32 * 3].reshape(32, 32, 3))
    writer.release()
    return Call(call.path)


@recipe("py7zr.")
def seven_zip_archive(path):
    with pytest.importorskip("py7zr").SevenZipFile(path, "w") as archive:
        archive.writestr("text", "member")
    return Call(path)


def served_folder(path):
    raw_bytes(path)
    folder, name = os.path.split(path)
    return Call(folder, {"path": name})


def in_a_request(call):
    return call._replace(within=pytest.importorskip("flask").Flask("app").test_request_context)


def with_an_environ(call):
    environ = pytest.importorskip("werkzeug.test").create_environ()
    return call._replace(keywords={**call.keywords, "environ": environ})


@recipe("flask.send_file", "flask.helpers.send_file")
def flask_file(path):
    return in_a_request(raw_bytes(path))


@recipe("flask.send_from_directory", "flask.helpers.send_from_directory")
def flask_folder(path):
    return in_a_request(served_folder(path))


@recipe("werkzeug.utils.send_file")
def werkzeug_file(path):
    return with_an_environ(raw_bytes(path))


@recipe("werkzeug.utils.send_from_directory")
def werkzeug_folder(path):
    return with_an_environ(served_folder(path))
