"""Captures and a declaration in, a finding out. A recogniser does no I/O once it is made.

capture → quality gate → matched field → features → LDA projection → shortlist → matchers → selection
        → scores, averaged over captures → posterior → finding
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

import cv2
import numpy as np
from msgspec.structs import replace

from edge_app import limits
from edge_app.arrays import Floats, Image, Integers
from edge_app.bank.bank import Bank
from edge_app.descriptors.extractor import FeatureExtractor
from edge_app.errors import UsageError
from edge_app.imaging import prepare
from edge_app.imaging.quality import assess
from edge_app.recognition.calibration import Evidence
from edge_app.recognition.conclusion import conclude, unjudged
from edge_app.recognition.finding import Capture, Finding, Outcome
from edge_app.recognition.lda import Probe
from edge_app.recognition.loading import load_calibration, load_scorer, load_taxa
from edge_app.recognition.posterior import Posterior
from edge_app.recognition.scoring import Scores
from edge_app.taxonomy import ResolvedDeclaration
from edge_app.taxonomy.declared import Declaration
from edge_app.text import Message

_NOTHING_DECLARED = Declaration()
_SAME_FRAME = 0.9  # The correlation of two captures' thumbnails.
_DISSENT = 0.05  # A capture that gives another's sure class less than this conflicts with it.


@dataclass(frozen=True)
class _Spot:
    probe: Probe
    thumbnail: Floats


class Recogniser:
    """A bank, loaded to judge with. Safe to share between threads. Raises `BankError` if a part is unfit."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.taxa = load_taxa(bank)
        self.taxonomy, self.labels = self.taxa.taxonomy, self.taxa.labels
        self.extractor = FeatureExtractor(bank.manifest.model.extractors, bank.read)
        self.scorer = load_scorer(bank)
        self._calibration = load_calibration(bank)
        self._specimens = np.array([species.specimens for species in bank.manifest.species])
        self._enrolled = np.array([species.enrolled for species in bank.manifest.species])

    def recognise(
        self, captures: Sequence[Capture], declaration: Declaration = _NOTHING_DECLARED, *, setup_trusted: bool = True
    ) -> Finding:
        """Return one finding for all captures of a specimen. With a set-up that is not trusted, nothing is sure.

        Raises `UsageError` for too many captures, or a declaration past the limits.
        """
        check_capture_count(len(captures))
        declared = self.taxa.resolve(declaration)
        spots, faults = self._spots(captures)
        if not spots:
            return self._stamped(unjudged(self.taxa, declared, Outcome.RETAKE, faults[-1]))

        vector = np.mean([spot.probe.vector for spot in spots], axis=0)
        classes = self.scorer.shortlist(vector, np.ones(len(self.labels), bool))
        scores = [self.scorer.score(spot.probe.vector, classes) for spot in spots]
        conflicting = self._conflict(spots)
        doubt = None
        if conflicting:
            doubt = Message("The captures disagree, so they may be of different pieces: start this board again.")
        elif not setup_trusted:
            doubt = Message("The set-up check failed, so nothing is sure until one passes.")
        posterior = self._posterior(spots, scores)
        finding = conclude(
            self.taxa, self.bank.manifest.species, posterior, declared, doubt=doubt, conflicting=conflicting
        )

        # Declared classes are scored for the record, apart, so that they cannot move a candidate.
        unscored = np.zeros(len(self.labels), bool)
        unscored[list(declared.matches)], unscored[classes] = True, False
        table = self._table(scores)
        if unscored.any():
            extra = self.scorer.shortlist(vector, unscored)
            table |= self._table([self.scorer.score(spot.probe.vector, extra) for spot in spots])
        weights = self._named(np.mean([each.weights for each in scores], axis=0))
        left_out = [Message("A capture was left out because it could not be used.")] if faults else []
        return self._stamped(
            replace(
                finding,
                selected={name: weights[name] for name in sorted(weights, key=lambda n: -weights[n]) if weights[name]},
                scores=table,
                notes=(*left_out, *faults[-1:], *finding.notes),
            )
        )

    def unreadable(self, cause: str, declaration: Declaration = _NOTHING_DECLARED) -> Finding:
        """The finding for a specimen whose file could not be read."""
        declared = ResolvedDeclaration()
        with suppress(UsageError):  # the declaration itself may be the cause
            declared = self.taxa.resolve(declaration)
        reason = Message("Nothing could be judged: {cause}", {"cause": cause})
        return self._stamped(unjudged(self.taxa, declared, Outcome.ERROR, reason))

    def _spots(self, captures: Sequence[Capture]) -> tuple[list[_Spot], list[Message]]:
        """The distinct, usable captures, and what was wrong with the others."""
        spots: list[_Spot] = []
        faults = []
        for capture in captures:
            ratio = self._field_ratio(capture)
            if fault := assess(capture.image).hint or self._mismatch(capture, ratio):
                faults.append(fault)
                continue
            image = prepare.matched_field(self.extractor.reduced(capture.image, ratio), ratio)
            thumbnail = _thumbnail(image)
            if all(thumbnail @ spot.thumbnail < _SAME_FRAME for spot in spots):
                spots.append(_Spot(self.scorer.gallery.lda(self.extractor(image)), thumbnail))
        return spots, faults

    def _field_ratio(self, capture: Capture) -> float:
        """How much more wood the frame shows than a reference, along each side; 1 unless both widths are known."""
        manifest = self.bank.manifest
        if not (capture.field_width_mm and manifest.setup.field_width_mm):
            return 1.0
        height, width = capture.image.shape[:2]
        widths = capture.field_width_mm / manifest.setup.field_width_mm
        return widths * math.sqrt(manifest.model.aspect * height / width)

    def _mismatch(self, capture: Capture, ratio: float) -> Message | None:
        if prepare.NARROWEST_FIELD <= ratio <= prepare.WIDEST_FIELD:
            return None
        return Message(
            "The picture is {seen} mm wide, too far from the bank's {wanted} mm: change the magnification.",
            {"seen": f"{capture.field_width_mm:.3g}", "wanted": f"{self.bank.manifest.setup.field_width_mm:.3g}"},
        )

    def _posterior(self, spots: Sequence[_Spot], scores: Sequence[Scores]) -> Posterior:
        classes: Integers = scores[0].classes
        evidence = Evidence(
            classes,
            np.mean([each.fused for each in scores], axis=0),
            self._specimens[classes],
            self._enrolled[classes],
            max(float(spot.probe.ood_score) for spot in spots),
            len(spots),
        )
        return Posterior(self._calibration, evidence)

    def _conflict(self, spots: Sequence[_Spot]) -> list[Posterior]:
        """Return each capture's own posterior if one is sure of what another all but rules out, and else nothing."""
        if len(spots) < 2:
            return []
        posteriors = []
        for spot in spots:
            classes = self.scorer.shortlist(spot.probe.vector, np.ones(len(self.labels), bool))
            posteriors.append(self._posterior([spot], [self.scorer.score(spot.probe.vector, classes)]))
        differ = any(
            one.outcome is Outcome.IDENTIFIED and other.probability_of(one.classes[:1]) < _DISSENT
            for one, other in permutations(posteriors, 2)
        )
        return posteriors if differ else []

    def _table(self, scores: Sequence[Scores]) -> dict[str, dict[str, float]]:
        """Each class's scores by descriptor and fused, averaged over the captures."""
        alone = np.mean([[self.scorer.scoring.by_class(row, s.owners) for row in s.log_odds] for s in scores], axis=0)
        fused = np.mean([each.fused for each in scores], axis=0)
        return {
            self.labels[index]: self._named(alone[:, place]) | {"fused": round(float(fused[place]), 3)}
            for place, index in enumerate(scores[0].classes)
        }

    def _named(self, values: Floats) -> dict[str, float]:
        names = self.scorer.gallery.lda.projections
        return {name: round(value, 3) for name, value in zip(names, values.tolist(), strict=True)}

    def _stamped(self, finding: Finding) -> Finding:
        return replace(finding, simulated=self.bank.manifest.simulated, bank=self.bank.hash)


def check_capture_count(count: int) -> None:
    if not 0 < count <= limits.CAPTURES_A_SPECIMEN:
        raise UsageError(f"a specimen needs from 1 to {limits.CAPTURES_A_SPECIMEN} captures")


def _thumbnail(image: Image) -> Floats:
    """A unit vector for spotting repeats, without the slow changes of light that all frames of a microscope share."""
    small = cv2.cvtColor(cv2.resize(image, (192, 192)), cv2.COLOR_BGR2GRAY)
    small = cv2.resize(small, (48, 48), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (7, 7))).ravel()
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-6))
