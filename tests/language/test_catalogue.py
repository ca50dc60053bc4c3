"""The Spanish catalogue against the source."""

import re
import runpy
import shutil
from pathlib import Path
from string import Formatter

import polib
import pytest

from sv_gui.language import CATALOGUES, retold, speaking

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "packaging/messages.py"))
SPANISH = polib.pofile(str(CATALOGUES / "es.po"))


def fields(text):
    """With their formats, less the comma for thousands, which Spanish would read as a decimal sign."""
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        return None
    return {
        (name, spec.replace(",", ""), how)
        for _, name, spec, how in parts
        if name and name.isidentifier() | name.isdigit()
    }


def pairs(entry):
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    return [(entry.msgid, entry.msgstr_plural[0]), (entry.msgid_plural, entry.msgstr_plural[1])]


def test_every_marked_message_is_translated_and_no_other_is_kept():
    translated = {(entry.msgid, entry.msgid_plural) for entry in SPANISH.translated_entries()}
    assert set(TOOL["marked_messages"]()) ^ translated == set(), "run python packaging/messages.py"


def test_each_translation_has_the_fields_and_the_key_of_its_message():
    texts = [pair for entry in SPANISH.translated_entries() for pair in pairs(entry)]
    assert [english for english, spanish in texts if fields(english) != fields(spanish)] == []
    assert [english for english, spanish in texts if english.count("&") != spanish.count("&")] == []
    assert [spanish for _, spanish in texts if ":," in spanish] == []


def test_the_update_keeps_translations_drops_the_dead_and_lists_the_new(tmp_path):
    catalogue = polib.pofile(shutil.copy(SPANISH.fpath, tmp_path))
    catalogue.remove(catalogue.find("Exact challenge"))
    catalogue.append(polib.POEntry(msgid="No code says this", msgstr="Nadie"))
    catalogue.save()
    lacking = TOOL["update"](Path(catalogue.fpath))
    updated = polib.pofile(catalogue.fpath)
    assert "Exact challenge" in [entry.msgid for entry in lacking]
    assert updated.find("Witness").msgstr == "Testigo" and updated.find("No code says this") is None


@pytest.mark.parametrize("source", ['_(f"{1} apples")', "N_(name)"])
def test_text_that_cannot_be_extracted_is_refused(source, tmp_path, monkeypatch):
    (tmp_path / "module.py").write_text(source)
    monkeypatch.setitem(TOOL["marked_messages"].__globals__, "PACKAGE", tmp_path)
    with pytest.raises(ValueError, match=r"module\.py:1"):
        TOOL["marked_messages"]()


def test_every_stored_message_is_found_again_once_its_fields_are_filled():
    def filled(text):
        return re.sub(r"\{(\d+)\}", r"X\g<1>", text).replace("{{", "{").replace("}}", "}")

    # Those that open with a comma or a space are only ever added to another.
    stored = [entry for entry in SPANISH.translated_entries() if "{0}" in entry.msgid and entry.msgid[0] not in ", "]
    with speaking("es"):
        assert [entry.msgid for entry in stored if retold(filled(entry.msgid)) != filled(entry.msgstr)] == []
    assert len(stored) > 100
