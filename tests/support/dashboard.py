"""A browser without scripts: it keeps its cookie, and reads pages as text."""

import html
import re

import httpx


class Visit:
    def __init__(self, url, token=None):
        self.http = httpx.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=60)
        if token:
            self.http.post("/ui/sign-in", data={"token": token}).raise_for_status()

    def get(self, path="", status=200, **query):
        answer = self.http.get(f"/ui/{path}", params=query or None)
        assert answer.status_code == status, answer.text
        return answer

    def read(self, path="", status=200, **query):
        """The words of a page, once its content is there."""
        return words(self.get(path, status, wait=1, **query))

    @property
    def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', self.get("algorithms", q="?").text)[1]

    def post(self, path, files=None, **form):
        return self.http.post(f"/ui/{path}", data={"csrf": self.csrf} | form, files=files)


def words(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())
