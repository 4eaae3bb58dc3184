"""The sample of a watch's stream that training takes as background, and measures."""

from monitor.workspace import Workspace

_SAMPLE = 2000


def recent_stream(workspace: Workspace, watch: str) -> list[str]:
    """What the watch took lately, leaving out the papers that only came with a file of decisions."""
    sql = """SELECT paper FROM verdicts AS v WHERE watch = ?1 AND (mailable OR NOT EXISTS
             (SELECT 1 FROM decision_log WHERE paper = v.paper AND watch = ?1 AND source != 'review'))
             ORDER BY taken_at DESC LIMIT ?2"""
    return workspace.ledger.db.column(sql, [watch, _SAMPLE])
