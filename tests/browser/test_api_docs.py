from playwright.sync_api import expect


def test_the_docs_page_tries_a_call_and_asks_no_other_host(browse, team, live_server):
    page, asked = browse(None, "/login"), []
    page.on("request", lambda request: asked.append(request.url))
    response = page.goto("/api/v1/docs")
    assert "default-src 'self'" in response.headers["content-security-policy"]
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(team.scout.token)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".btn-done").click()
    page.locator("#operations-claims-propose .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"state": "proposed"')
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
