"""The officer's own decision on a board, or a correction of it."""

from edge_app.presentation import wording
from edge_app.records.cases import Case
from edge_app.records.entries import Decision
from edge_app.tui.form import FormPage
from edge_app.tui.language import _
from edge_app.tui.look import BAD, SIGNALS
from edge_app.tui.widgets.fields import Choice, Field, FormRow


class DecisionForm(FormPage[bool]):
    def __init__(self, case: Case, board: str) -> None:
        super().__init__()
        self._case, self._board = case, board

    def heading(self) -> str:
        return wording.joined(_("Correct decision") if self._case.decision else _("Decision"), self._board)

    def introduction(self) -> str:
        finding = self._case.finding
        advice = wording.joined(_(SIGNALS[finding.advice].words), wording.outcome(_, finding)) if finding else ""
        return _("The station advises: {advice}. The decision is yours.", advice=advice)

    def rows(self) -> list[FormRow]:
        earlier = self._case.decision or Decision("")  # Nothing is chosen for the officer.
        actions = {action: wording.action(_, action) for action in (*wording.ACTIONS, earlier.action) if action}
        self._action = Choice(actions, earlier.action, listed=True)
        self._seal, self._note, self._reason = Field(earlier.seal), Field(earlier.note), Field()
        return [
            FormRow(_("Decision"), self._action, _("Press the number.")),
            FormRow(_("Seal number"), self._seal, _("Of the sample, if one is sent. Type or scan it.")),
            FormRow(_("Note"), self._note),
            *([self.reason_row(self._reason)] if self._case.decision else []),
        ]

    def submit(self) -> None:
        decision = Decision(self._action.value, self._note.entered, self._seal.entered)
        case, reason = self._case, self._reason.entered
        if not decision.action:
            self.set_focus(self._action)
            self.say(_("Choose a decision: press its number."), BAD)
        elif case.decisions:
            self.save(lambda: self.station.correct(case.decisions[-1].sequence, reason, decision))
        else:
            self.save(lambda: self.station.decide(case.specimen.sequence, decision))
