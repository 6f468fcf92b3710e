import psycopg

from tests.data.conftest import RELEASES

REDACT = """
from governance.actions.redactions import Redaction, redact_claim
from governance.models import Claim
from governance.queries.callers import caller_named
redact_claim(Claim.objects.get(key="imported.md").digest, Redaction(reason="Private"), by=caller_named("ada", "api"))
"""


def test_postgresql_keeps_no_sample_of_a_redacted_text(another, postgresql_url):
    def samples():
        with psycopg.connect(postgresql_url) as database:
            return str(
                database.execute(
                    "SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats"
                ).fetchall()
            )

    installation = another(KB_DATABASE_URL=postgresql_url)
    installation.run("restore", RELEASES[-1].with_suffix(".backup"), "--no-wait")
    assert "bakery" in samples()
    installation.run("shell", "--no-imports", "-c", REDACT)
    assert "bakery" not in samples()
