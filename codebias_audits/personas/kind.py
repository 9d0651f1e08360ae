"""The persona audit, as a kind of run. Its apps are run in the sandbox, so it has its own harness task."""

from codebias_audits.kinds import Kind
from codebias_audits.personas.gate_checks import persona_checks
from codebias_audits.personas.scoring import PersonaScores, score
from codebias_audits.personas.sections import brief_tables, headlines, sections


class Personas(Kind[PersonaScores]):
    name = "personas"
    title = "persona audit"
    score = staticmethod(score)
    sections = staticmethod(sections)
    headlines = staticmethod(headlines)
    brief_tables = staticmethod(brief_tables)
    checks = staticmethod(persona_checks)


KIND = Personas()
