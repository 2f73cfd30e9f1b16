"""The web pages of commits and pull requests, from the address of a remote."""

import re
from typing import NamedTuple
from urllib.parse import quote

from stemma.git.repository import Repository

_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+)?/"
    r"|[\w.-]+@(?P<ssh_host>[\w.-]+):/?)(?P<project>[^?#]+/[^?#]+?)(?:\.git)?/?"
)
# The pages of a commit, an issue and a pull request. Other forges copy GitHub's.
_GITHUB = "commit/", "issues/", "issues/"
_LAYOUTS = {
    "gitlab": ("-/commit/", "-/issues/", "-/merge_requests/"),
    "bitbucket.org": ("commits/", "issues/", "pull-requests/"),
    "azure.com": ("commit/", None, "pullrequest/"),
}


class Forge(NamedTuple):
    url: str
    pages: tuple[str, str | None, str]

    def commit_url(self, commit_id: str) -> str:
        return f"{self.url}/{self.pages[0]}{commit_id}"

    def number_url(self, number: str, is_pull_request: bool) -> str | None:
        page = self.pages[2 if is_pull_request else 1]
        return page and f"{self.url}/{page}{number}"


def find_forge(repository: Repository) -> Forge | None:
    """That of `upstream`, since a fork's commits cite its numbers, else of `origin` or another."""
    listing = repository.run("config", "-z", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))
    entries = (entry.partition("\n") for entry in listing.decode(errors="replace").split("\0"))
    urls = {key: url for key, _, url in entries}
    preferred = urls.get("remote.upstream.url", ""), urls.get("remote.origin.url", "")
    return next(filter(None, map(forge_at, (*preferred, *urls.values()))), None)


def forge_at(remote: str) -> Forge | None:
    """A user name or token in the address is left out."""
    if not (parts := _REMOTE.fullmatch(remote)):
        return None
    host, project = parts["host"] or parts["ssh_host"], parts["project"]
    if host == "ssh.dev.azure.com" and project.count("/") == 3:
        host, project = "dev.azure.com", "{1}/{2}/_git/{3}".format(*project.split("/"))
    is_web = parts["scheme"] in ("http", "https")
    site = f"{parts['scheme']}://{host}{parts['port'] or ''}" if is_web else f"https://{host}"
    pages = next((pages for name, pages in _LAYOUTS.items() if name in host), _GITHUB)
    return Forge(f"{site}/{quote(project, safe='/%')}", pages)
