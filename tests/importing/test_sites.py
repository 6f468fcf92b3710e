"""Whole projects, as each documentation tool lays them out."""

import pytest

from kbportal.importing.items import Problem, Row
from kbportal.importing.reading import read_path, read_tree
from kbportal.importing.trees import MemoryTree

SITE = "https://help.example/"


def page(front_matter=""):
    return f"---\n{front_matter}\n---\nText"


# Each file's content, and its address if it is published.
PROJECTS = {
    "hugo": {
        "hugo.toml": (
            "ignoreFiles = ['\\.tmp\\.md$']\n[[cascade]]\ndraft = true\ntarget.path = '{/old,/old/**}'",
            None,
        ),
        "README.md": (page(), None),
        "archetypes/default.md": ("---\ntitle: {{ .Name }}: x\n---\nText", None),
        "content/_index.md": (page(), ""),
        "content/Pay By Card.md": (page(), "pay-by-card/"),
        "content/a.tmp.md": (page(), None),
        "content/old/a.md": (page(), None),
        "content/help/a.md": (page("slug: first"), "help/first/"),
        "content/help/b.md": (page("url: /b.html"), "b.html"),
        "content/help/kit/index.md": (page(), "help/kit/"),
        "content/help/kit/notes.md": (page(), None),
        "content/staff/_index.md": (page("cascade: {build: {render: never}}"), None),
        "content/staff/deep/a.md": (page(), None),
        "content/staff/open.md": (page("build: {render: always}"), "staff/open/"),
        "themes/plain/exampleSite/hugo.toml": ("title = 'Demo'", None),
        "themes/plain/exampleSite/content/a.md": (page(), None),
    },
    "hugo with permalinks": {
        "hugo.yaml": (
            "permalinks: {news: '/:year/:month/:slug/', page: {how-to: '/do/:contentbasename/'}}",
            None,
        ),
        "content/news/_index.md": (page("title: News"), "news/"),
        "content/news/a.md": (page("title: We moved!\ndate: 2020-03-01"), "2020/03/we-moved/"),
        "content/news/b.md": (page("url: /b/"), "b/"),
        "content/how-to/pay/index.md": (page("title: Paying"), "do/pay/"),
        "content/terms.md": (page("title: Small print"), "terms/"),
    },
    "docusaurus with routes": {
        "docusaurus.config.js": (
            "export default {presets: [['classic', {docs: {routeBasePath: '/'}, blog: {path: 'posts'}}]]}",
            None,
        ),
        "docs/api/keys.md": (page(), "api/keys"),
        "posts/moved.md": (page(), "blog/moved"),
    },
    "obsidian with included folders": {
        ".obsidian/publish.json": ('{"included": ["Help"]}', None),
        "Help/Keys.md": (page(), "Help/Keys"),
        "Open day.md": (page("publish: true"), "Open+day"),
    },
    "jekyll": {
        "_config.yml": (
            "exclude: [notes/, '*.tmp.md']\ninclude: [_pages]\ncollections: {help: {output: true}}\n"
            "defaults: [{scope: {path: staff}, values: {published: false}}]",
            None,
        ),
        "index.md": (page(), ""),
        "about.md": (page(), "about.html"),
        "notes/a.md": (page(), None),
        "deep/a.tmp.md": (page(), None),
        "staff/a.md": (page(), None),
        "staff/open.md": (page("published: true"), "staff/open.html"),
        "_drafts/a.md": (page(), None),
        "_scraps/a.md": (page(), None),
        "_pages/terms.md": (page("permalink: /terms/"), "terms/"),
        "_help/cards/lost.md": (page(), "help/cards/lost.html"),
        "_posts/2020-03-01-moved.md": (page("categories: news"), "news/2020/03/01/moved.html"),
        "_posts/2020-3-2-short.md": (page(), "2020/03/02/short.html"),
        "_posts/2999-03-01-later.md": (page(), None),
        "_posts/undated.md": (page(), None),
    },
    "docusaurus": {
        "docusaurus.config.ts": ("export default {}", None),
        "README.md": (page(), None),
        "docs/01-start/02-install.mdx": (page(), "docs/start/install"),
        "docs/01-start/index.md": (page(), "docs/start/"),
        "docs/01-start/_shared.mdx": (page(), None),
        "docs/_old/a.md": (page(), None),
        "docs/api/a.md": (page("id: keys\ndate: 2999-01-01"), "docs/api/keys"),
        "docs/api/b.md": (page("slug: /limits"), "docs/limits"),
        "docs/api/c.md": (page("unlisted: true"), None),
        "blog/2020-03-01-moved.md": (page(), "blog/2020/03/01/moved"),
        "src/pages/terms.md": (page(), "terms"),
        "node_modules/left-pad/README.md": (page(), None),
    },
    "mkdocs": {
        "mkdocs.yml": (
            "docs_dir: pages\nemoji: !!python/name:a.b\nsite_url: !ENV URL\n"
            "exclude_docs: |\n  /staff/\ndraft_docs: |\n  *.wip.md  # unfinished\n  !ready.wip.md\n",
            None,
        ),
        "README.md": (page(), None),
        "pages/README.md": ("Note: we open late.\n\nText", ""),
        "pages/_terms.md": (page(), "_terms/"),
        "pages/staff/a.md": (page(), None),
        "pages/templates/a.md": (page(), None),
        "pages/help/a.wip.md": (page(), None),
        "pages/help/b.md": ("Title: B\nDraft: true\n\nText", None),
        "pages/help/ready.wip.md": (page(), "help/ready.wip/"),
    },
    "obsidian": {
        ".obsidian/publish.json": ('{"excluded": ["Diary"]}', None),
        ".obsidian/templates.json": ('{"folder": "Blanks"}', None),
        ".trash/a.md": (page(), None),
        "Blanks/Meeting.md": (page(), None),
        "Diary/Monday.md": (page(), None),
        "Diary/Open day.md": (page("publish: true"), "Diary/Open+day"),
        "Lost keys.md": (page("permalink: keys"), "keys"),
    },
}


def saved(folder, files):
    (folder / ".git").mkdir()
    for name, (content, _) in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def published(items):
    items = list(items)
    assert not [item for item in items if isinstance(item, Problem) or getattr(item, "doubts", None)]
    return {item.file: item.url.removeprefix(SITE) for item in items if isinstance(item, Row)}


@pytest.mark.parametrize("tool", PROJECTS)
def test_a_project_gives_the_pages_that_its_site_publishes_at_their_addresses(tmp_path, tool):
    files = PROJECTS[tool]
    expected = {name: address for name, (_, address) in files.items() if address is not None}
    packed = MemoryTree({name: content.encode() for name, (content, _) in files.items()})
    for items in (read_path(saved(tmp_path, files), SITE), read_tree(packed, SITE)):
        assert published(items) == expected
        listed = tuple(item.place.removesuffix(":1") for item in items)
        assert all(name.startswith(listed) for name in files)


@pytest.mark.parametrize(
    ("tool", "folder", "address"),
    [
        ("hugo", "content", ""),
        ("hugo", "content/help", "help/"),
        ("jekyll", "_help", "help/"),
        ("docusaurus", "docs", "docs/"),
        ("mkdocs", "pages", ""),
        ("obsidian", "Diary", "Diary/"),
    ],
)
def test_a_folder_of_a_project_is_read_by_the_settings_above_it(tmp_path, tool, folder, address):
    files = PROJECTS[tool]
    inside = {
        name.removeprefix(f"{folder}/"): url for name, (_, url) in files.items() if name.startswith(folder)
    }
    found = published(read_path(saved(tmp_path, files) / folder, SITE + address))
    assert found == {name: url for name, url in inside.items() if url is not None}


def test_a_folder_beside_a_sites_pages_stands_alone(tmp_path):
    saved(tmp_path, PROJECTS["mkdocs"] | {"runbooks/db/restart.md": (page(), None)})
    assert published(read_path(tmp_path / "runbooks", SITE)) == {"db/restart.md": "db/restart"}
    [row] = read_path(tmp_path / "runbooks", "https://git.example/ops/blob/main/runbooks")
    assert row.url == "https://git.example/ops/blob/main/runbooks/db/restart.md"


@pytest.mark.parametrize("settings", ["draft_docs: [a", "a: " + "[" * 100_000], ids=len)
def test_no_page_goes_in_while_its_sites_settings_cannot_be_read(settings):
    problem = list(read_tree(MemoryTree({"mkdocs.yml": settings.encode(), "docs/a.md": b"Text"})))[-1]
    assert (type(problem), "mkdocs.yml cannot be read" in problem.cause) == (Problem, True)


@pytest.mark.parametrize(
    "files",
    [
        {"_shared.md": "Text"},
        {".obsidian/publish.json": '{"included": ["Help"]}', "Diary.md": "Text"},
        {"_config.yml": "collections: [faq]", "_faq/a.md": "Text"},
        {"help/_index.md": page("draft: true"), "help/a.md": "Text"},
    ],
)
def test_a_page_that_its_site_may_or_may_not_show_is_left_to_a_person(files):
    items = read_tree(MemoryTree({name: content.encode() for name, content in files.items()}))
    assert [list(item.doubts) for item in items if isinstance(item, Row)] == [["path"]]


def classic(options, more=""):
    return f"export default {{ url: 'https://a.example', presets: [['classic', {{ {options} }}]], {more} }}"


@pytest.mark.parametrize(
    ("settings", "staff_page", "other_page"),
    [
        (classic("docs: { exclude: ['staff/**'], /* it's } */ }"), "skipped", "in"),
        (classic('docs: { "exclude": [...GlobExcludeDefault, `**/{pay,x}.{md,mdx}`] }'), "skipped", "in"),
        (classic("docs: { include: ['*.md'] }"), "skipped", "in"),
        (classic("docs: false"), "skipped", "skipped"),
        (classic("docs: false", "plugins: [['content-docs', { exclude: ['staff'] }]]"), "skipped", "in"),
        (classic("docs: { // exclude: ['staff/**']\n }, blog: { exclude: ['staff/**'] }"), "in", "in"),
        (classic("docs: { path: 'guides', exclude: ['staff/**'] }", "x: { exclude: /lib/ }"), "in", "in"),
        (classic("docs: { exclude: isPublic ? ['staff/**'] : [] }"), "waits", "waits"),
        (classic("docs: { exclude }"), "waits", "waits"),
        (classic("docs: options"), "waits", "waits"),
        ("const shared = { exclude: ['staff/**'] };" + classic("docs: { ...shared }"), "waits", "in"),
    ],
)
@pytest.mark.parametrize("folder", ["", "docs"])
def test_what_docusaurus_settings_exclude_is_skipped_or_waits(
    tmp_path, folder, settings, staff_page, other_page
):
    files = {"docusaurus.config.js": settings, "docs/staff/pay.md": page(), "docs/hours.md": page()}
    items = read_path(saved(tmp_path, {name: (text, None) for name, text in files.items()}) / folder, SITE)
    rows = {
        row.file.rpartition("/")[2]: "waits" if row.doubts else "in" for row in items if isinstance(row, Row)
    }
    assert [rows.get(name, "skipped") for name in ("pay.md", "hours.md")] == [staff_page, other_page]


@pytest.mark.parametrize(
    ("options", "folder", "expected"),
    [
        ("", "", {"2.0": "docs/a", "fr 2.0": "fr/docs/a"}),
        ("lastVersion: 'current', routeBasePath: '/'", "", {"next": "a"}),
        ("disableVersioning: true", "", {"next": "docs/a"}),
        ("onlyIncludeVersions: ['current', '1.0']", "", {"1.0": "docs/a", "fr 1.0": "fr/docs/a"}),
        ("versions: {'2.0': {path: 'v2'}}", "", {"2.0": "docs/v2/a", "fr 2.0": "fr/docs/v2/a"}),
        ("lastVersion: newest()", "", {"2.0": "waits", "fr 2.0": "waits"}),
        ("exclude: ['a.md']", "", {}),
        ("", "versioned_docs", {"2.0": "a"}),
        ("", "versioned_docs/version-1.0", {"1.0": "a"}),
        ("", "docs", {"next": "a"}),
    ],
)
def test_only_the_version_that_docusaurus_serves_by_default_is_read(tmp_path, options, folder, expected):
    files = {
        "docusaurus.config.js": f"export default {{presets: [['classic', {{docs: {{{options}}}}}]]}}",
        "versions.json": '["2.0", "1.0"]',
        "docs/a.md": "next",
    }
    for name in ("1.0", "2.0"):
        files[f"versioned_docs/version-{name}/a.md"] = name
        files[f"i18n/fr/docusaurus-plugin-content-docs/version-{name}/a.md"] = f"fr {name}"
    items = read_path(saved(tmp_path, {name: (text, None) for name, text in files.items()}) / folder, SITE)
    rows = [row for row in items if isinstance(row, Row)]
    assert {row.text: "waits" if row.doubts else row.url.removeprefix(SITE) for row in rows} == expected
