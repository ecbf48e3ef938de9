"""The Import page previews, imports and exports."""

import json

import pytest

from recallscope.api.base import snapshot_of
from tests.support.browser import chromium, navigate, new_tab, settle, visit, workbench
from tests.support.exports import diary, gpt_chat, gpt_message, lines, zipped
from tests.support.pages import button, finish_jobs, open_page, run, words


def give_path(app, path):
    next(box for box in app.text_input if "path" in box.label).set_value(f'"{path}"')
    return finish_jobs(run(app))


def test_a_path_is_previewed_and_imported_only_on_a_click(memory, tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*diary(3), {"input": "", "reply": ""}))
    memory.configure(max_pairs=2)
    position = snapshot_of(memory).position
    app = give_path(open_page(memory, "importing"), path)
    assert "Would add 3 pairs in 1 conversation from log.jsonl" in words(app)
    assert "Dated 2 March 2026, 09:00 to 2 March 2026, 09:02." in words(app)
    assert "would be 1 pair over its size limit" in words(app)
    skips, pairs = (table.value for table in app.dataframe)
    assert skips.values.tolist() == [["1 pair", "its input and its reply are both empty", "line 4"]]
    assert list(pairs["User"]) == [row["input"] for row in diary(3)]
    assert snapshot_of(memory).position == position

    button(app, "Import 3 pairs").click()
    assert "Added 3 pairs" in words(finish_jobs(run(app)))
    assert len(memory.pairs()) == 3
    assert "Nothing new in log.jsonl" in words(give_path(app, path))
    assert button(app, "Import").disabled


def test_an_encoding_is_asked_for_and_chosen_with_a_click(memory, tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes("question,answer\nWhich café?,The old one.\n".encode("cp1252"))
    app = give_path(open_page(memory, "importing"), path)
    assert "line 2, column 10: this is not utf-8 text. Which encoding" in words(app)
    button(app, "Western European (cp1252)").click()
    assert list(finish_jobs(run(app)).dataframe[0].value["User"]) == ["Which café?"]


def test_a_fault_is_shown_and_an_ambiguous_date_is_settled_with_a_click(memory, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text('date,question,answer\n01/02/2024,"Q,A\n')
    app = give_path(open_page(memory, "importing"), path)
    assert "log.csv, line 2: a quote is opened and never closed" in words(app)
    path.write_text("date,question,answer\n01/02/2024,Q,A\n")
    assert "1 February or 2 January" in words(finish_jobs(run(app)))
    button(app, "Month first").click()
    assert "Dated 2 January 2024" in words(finish_jobs(run(app)))


@pytest.mark.browser
def test_upload_tick_forget_and_download_in_a_browser(memory, tmp_path):
    chat = gpt_chat("Ferns?", "Damp.", gpt_message("tool", "x"), gpt_message("user", "quince-58"))
    upload = tmp_path / "export.zip"
    upload.write_bytes(zipped({"conversations.json": [chat]}).getvalue())
    with workbench(memory.path) as app, chromium() as browser:
        tab = new_tab(browser)
        visit(tab, app.address("importing"))
        tab.locator("input[type=file]").set_input_files(upload)
        tab.get_by_role("button", name="Import 2 pairs").click()
        tab.get_by_text("Added 2 pairs").wait_for()

        navigate(tab, "Memories")
        table = tab.get_by_test_id("stDataFrame")
        # Rows are 33 pixels high, under a header of 33: the summary, then the later pair.
        table.click(position={"x": 16, "y": 33 * 2 + 18})
        settle(tab)
        tab.get_by_role("button", name="Forget ticked").first.click()
        tab.get_by_text("Forgetting 1 ticked memory erases 1 pair").wait_for()
        tab.get_by_role("button", name="Erase for good").first.click()
        tab.get_by_text("This store holds 1 pair and 1 summary").wait_for()
        settle(tab)
        table.click(position={"x": 400, "y": 33 * 2 + 18})
        tab.get_by_role("dialog").get_by_text("Damp.", exact=True).wait_for()

        visit(tab, app.address("importing"))
        tab.get_by_role("tab", name="Export").click()
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download JSON Lines").click()
        written = download.value.path().read_text("utf-8")
    assert [json.loads(line)["kind"] for line in written.splitlines()] == ["pair", "summary"]
    assert "Ferns?" in written and "quince" not in written


def test_overlapping_uploads_are_counted_once_and_a_bad_one_spoils_no_other(quick):
    rows = [{**row, "conversation": "diary"} for row in diary(3)]
    files = {"a.jsonl": lines(*rows[:2]), "bad.jsonl": '{"input": "cut', "b.jsonl": lines(*rows)}
    app = open_page(quick, "importing")
    for name, text in files.items():
        app.file_uploader[0].upload(name, text.encode())
    assert "bad.jsonl, line 1" in words(finish_jobs(run(app)))
    button(app, "Import 3 pairs").click()
    finish_jobs(run(app))
    assert len(quick.pairs()) == 3
    link = next(one for one in run(app).get("page_link") if one.proto.label == "Chat with it")
    assert f"conversation={quick.pairs()[0].conversation}" in link.proto.query_string
