"""The scripts of docs/changes.md, run as written in real repositories."""

import os
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest

from governance.models import ArtifactChange
from tests.programs import program

PAGE = (Path(__file__).parents[2] / "docs/changes.md").read_text()
_, SCRIPT, CI_STEP, POST_RECEIVE, LOCAL_HOOK = re.findall(r"^```\w+\n(.*?)^```", PAGE, re.M | re.S)
PREFIX = "https://git.example.com/shop/blob/main/"


def install(path, script):
    path.write_text(script)
    path.chmod(0o755)


class Repository:
    def __init__(self, folder, env):
        self.folder, self.env = folder, env
        folder.mkdir()
        self.run("git init -q -b main")

    def run(self, command, check=True, **env):
        options = {"cwd": self.folder, "env": self.env | env, "capture_output": True, "text": True}
        done = subprocess.run(command, shell=True, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    def commit(self, *names):
        for name in names:
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            with path.open("a") as file:
                file.write(f"More about {name!r}\n")
        self.run("git add -A && git commit -qm Change")
        return self.run("git rev-parse HEAD").stdout.strip()

    def add_local_hooks(self):
        for name in ("post-commit", "post-merge"):
            install(self.folder / ".git/hooks" / name, LOCAL_HOOK)


@pytest.fixture
def repository(live_server, transactional_db, team, tmp_path):
    program("git", "git")
    install(tmp_path / "report-changes", SCRIPT)
    (tmp_path / ".gitconfig").write_text("[user]\nname = Mina\nemail = mina@example.com\n")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path), "KB_URL": live_server.url}
    env |= {"KB_TOKEN": team.scribe.token, "KB_SCOPE": "support", "KB_URI_PREFIX": PREFIX}
    return Repository(tmp_path / "shop", env)


def reported():
    """The paths reported since the last look."""
    paths = {uri.removeprefix(PREFIX) for uri in ArtifactChange.objects.values_list("uri", flat=True)}
    ArtifactChange.objects.all().delete()
    return paths


def test_a_commit_makes_the_claims_on_its_files_suspect_however_they_are_named(repository, team):
    names = [
        "docs/price list.md",
        'say "no".md',
        "it's.md",
        "цены/返金.md",
        "line\nbreak",
        "-n",
        "$(id) 5%.md",
        "Refunds (EU).md",
        "C#.md",
    ]
    repository.commit("untouched.md", *names)
    refs = [
        PREFIX + name
        for name in [*names, quote(names[0]), quote(names[3]), "Refunds%20(EU).md", "C%23.md", "untouched.md"]
    ]
    claims = [team.approved(f"Shelf {number} is full.", refs=[ref]) for number, ref in enumerate(refs)]
    repository.add_local_hooks()
    repository.commit(*names)
    assert [team.scout.read(claim)["suspect"] for claim in claims] == [True] * (len(refs) - 1) + [False]


def test_the_first_commit_renames_deletions_and_large_commits_are_reported(repository):
    repository.add_local_hooks()
    many = {f"pages/{number}.md" for number in range(250)}
    repository.commit("old.md", "gone.md", *many)
    assert reported() == {"old.md", "gone.md", *many}
    repository.run("git mv old.md new.md && git rm -q gone.md")
    repository.commit()
    assert reported() == {"old.md", "new.md", "gone.md"}
    assert "files changed: 0" in repository.run("git commit --allow-empty -qm Nothing").stderr


@pytest.mark.parametrize(
    "merge", ["--ff-only side", "--no-ff side", "--no-ff --no-commit side && git commit"]
)
def test_a_branch_is_reported_when_it_is_merged(repository, merge):
    repository.commit("base.md")
    repository.add_local_hooks()
    repository.run("git switch -qc side")
    repository.commit("one.md")
    repository.commit("two.md")
    repository.run("git switch -q main")
    if "--no-ff" in merge:
        repository.commit("meanwhile.md")
    assert reported() <= {"meanwhile.md"}
    repository.run(f"git merge {merge} -m Merge")
    assert reported() == {"one.md", "two.md"}


def test_a_server_reports_every_commit_pushed_to_main(repository, tmp_path):
    repository.run("git init -q --bare ../server.git")
    install(tmp_path / "server.git/hooks/post-receive", POST_RECEIVE)
    for names in (["first.md"], ["one.md", "two.md"]):
        for name in names:
            repository.commit(name)
        repository.run("git push -q ../server.git main:side")
        assert reported() == set()
        repository.run("git push -q ../server.git main")
        assert reported() == set(names)


def test_ci_reports_a_range_and_a_shallow_clone_is_an_error(repository):
    before, _, after = (repository.commit(name) for name in ("base.md", "one.md", "two.md"))
    repository.run(CI_STEP, BEFORE=before, AFTER=after)
    assert reported() == {"one.md", "two.md"}
    repository.run(f"git clone -q --depth 1 {repository.folder.as_uri()} ../shallow")
    failed = repository.run("cd ../shallow && report-changes", check=False)
    assert (failed.returncode, reported()) == (1, set())
    assert "fetch more history" in failed.stderr


def test_a_refusal_is_explained_and_costs_no_other_file_its_report(repository):
    repository.commit(
        "prices.md", "ghp_" + "Zq8Lm3Vx7Rt2Kp9Wn4Yb6Hd1Fs5Gc0Ja3UeT", os.fsdecode(b"caf\xe9.md")
    )
    failed = repository.run("report-changes", check=False)
    assert (failed.returncode, reported()) == (1, {"prices.md", "caf%E9.md"})
    assert "secret_detected" in failed.stderr
    failed = repository.run("report-changes", check=False, KB_TOKEN="unknown")
    assert (failed.returncode, "unknown or revoked" in failed.stderr) == (1, True)


@pytest.mark.parametrize("before", ["", "0" * 40])
def test_a_run_with_no_earlier_commit_reports_the_newest_and_only_once(repository, team, before):
    repository.commit("base.md")
    after = repository.commit("one.md")
    base, one = (team.approved(f"See {name}.", refs=[PREFIX + name]) for name in ("base.md", "one.md"))
    repository.run(CI_STEP, BEFORE=before, AFTER=after)
    assert [team.row(claim).state for claim in (base, one)] == ["validated", "stale"]
    team.raj.review(one, "reconfirm")
    assert "claims to check: 0" in repository.run(CI_STEP, BEFORE=before, AFTER=after).stdout


def test_a_report_that_failed_is_sent_with_the_next(repository):
    repository.commit("one.md")
    assert repository.run("report-changes", check=False, KB_TOKEN="unknown").returncode == 1
    repository.commit("two.md")
    repository.run("report-changes")
    assert reported() == {"one.md", "two.md"}
