from governance.actions import jobs
from governance.models import Job
from kbportal.jobs import KINDS
from kbportal.runner import Runner


def run_jobs(*kinds):
    """Runs the queued and periodic jobs of these kinds now, in this thread. A crash in one fails the test."""
    Job.objects.filter(kind__in=kinds, worker="").update(waits_until=None)
    jobs.schedule([kind for kind in kinds if KINDS[kind].every])
    runner = Runner({kind: KINDS[kind] for kind in kinds}, on_crash=_raise)
    while runner.step():
        pass


def _raise(kind):
    raise
