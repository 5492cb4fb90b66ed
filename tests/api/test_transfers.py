from pqlab_spec.importing import MAX_BYTES
from tests.support.imports import GO, liboqs
from tests.support.server import Api


def upload(api, content, **query):
    return api.http.post("/imports", content=content, params=query)


def test_a_file_larger_than_other_bodies_is_imported_once_and_exported_again(api):
    content = liboqs("FrodoKEM-640-AES") + "\n" * 2_000_000
    first, again = (upload(api, content, filename="old.log") for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    (made,) = first.json()["experiments"]
    assert api.get(f"/experiments/{made['id']}")["name"] == "old.log"
    export = api.http.get(f"/experiments/{made['id']}/export")
    assert export.json() == api.get(f"/experiments/{made['id']}/results")
    assert "attachment" in export.headers["content-disposition"]
    assert api.http.get(f"/experiments/{made['id']}/export?samples=true").status_code == 422


def test_imports_are_compared_and_charted(api):
    form = {"Content-Type": "multipart/form-data; boundary=edge"}
    a, b = (
        api.http.post("/imports", files={"file": ("go.txt", text)}, headers=form).json()[
            "experiments"
        ][0]["id"]
        for text in (GO, GO.replace("1216", "2432"))
    )
    compared = api.get(f"/compare?a={a}&b={b}&fail_above=2")
    assert [each["ratio"] for each in compared["comparisons"]] == [1, 2, 1]
    assert compared["gate"]["outcome"] == "undecided"
    assert "cannot judge" in api.http.get(f"/compare?a={a}&b={b}&fail_above=2&format=markdown").text
    assert api.get(f"/compare/report?a={a}&b={b}&format=json")["findings"]
    (history,) = api.get(f"/experiments/{b}/history?metric=encaps_allocated&case=0")
    assert [(run["experiment"], run["value"]) for run in history["runs"]] == [(a, 1216), (b, 2432)]
    chart = api.http.get(f"/experiments/{b}/history/0/encaps_allocated.svg").text
    assert "Source: imported" in chart
    assert api.http.get(f"/experiments/{b}/history/0/encaps_allocate.svg").status_code == 404
    assert api.http.get(f"/compare?a={a}&b={b}&fail_above=nan").status_code == 422


def test_a_viewer_may_not_import_and_a_bad_or_too_large_file_is_refused(api):
    viewer = Api(api.url, api.post("/tokens", role="viewer")["token"])
    assert upload(viewer, GO).status_code == 403
    refused = upload(api, liboqs()[:-60])
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "line 13")
    refused = upload(api, (b" " * 2**20 for _ in range(MAX_BYTES // 2**20 + 1)))
    assert (refused.status_code, "256 MB" in refused.text) == (413, True)
