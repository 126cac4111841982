"""How a bank does on a table of trials, judged by the station's own rules."""

from collections import Counter
from collections.abc import Iterable, Sequence

from edge_app.arrays import Integers
from edge_app.bank.manifest import Accuracy, Reliability
from edge_app.recognition.calibration import Calibration
from edge_app.recognition.finding import Claim, Outcome
from edge_app.recognition.posterior import Posterior
from export.training.trials import Trial, grouped, is_right, known, strangers

NOT_ON_NEW_TREES = "not tested on new trees"
SIMULATED = "This wood is SIMULATED. The figures say nothing about real wood."


def caveat_for(*, simulated: bool, new_trees: bool) -> str:
    """Return the caveat to print beside every figure of a report, or an empty string if none applies."""
    return "; ".join(["SIMULATED wood"] * simulated + [NOT_ON_NEW_TREES] * (not new_trees))


def share(flags: Iterable[bool]) -> float:
    counted = list(flags)
    return round(sum(map(bool, counted)) / max(1, len(counted)), 4)


def claims(trial: Trial, calibration: Calibration, specimens: Integers) -> tuple[Claim, Claim]:
    """The claim if the wood is declared honestly, and if it is declared as the class that it most resembles."""
    posterior = Posterior(calibration, trial.evidence)
    lie = next((index for index in posterior.classes.tolist() if index != trial.truth), trial.truth)
    honest, lying = (posterior.claim([index], thin=specimens[index] < 2) for index in (trial.truth, lie))
    return honest, lying


def measure(
    trials: Sequence[Trial],
    calibration: Calibration,
    labels: Sequence[str],
    specimens: Integers,
    method: str,
    *,
    new_trees: bool,
    simulated: bool,
) -> Accuracy:
    """Summarise trials, given each class's count of `specimens`. Claim rates include the augmented copies."""
    tested = known(trials)
    clean, augmented = [trial for trial in tested if not trial.view], [trial for trial in tested if trial.view]
    judged = [claims(trial, calibration, specimens) for trial in tested]
    by_class = grouped(tested, lambda trial: trial.truth)
    if simulated:
        method = f"SIMULATED wood, which says nothing of real wood; {method}"
    return Accuracy(
        method=method if new_trees else f"{method}; {NOT_ON_NEW_TREES}",
        new_trees=new_trees,
        cases=len(clean),
        top1=share(map(is_right, clean)),
        top1_augmented=share(map(is_right, augmented)) if augmented else None,
        honest_cleared=share(honest is Claim.CONSISTENT for honest, _ in judged),
        honest_accused=share(honest is Claim.INCONSISTENT for honest, _ in judged),
        lie_cleared=share(lying is Claim.CONSISTENT for _, lying in judged),
        lie_caught=share(lying is Claim.INCONSISTENT for _, lying in judged),
        stranger_named=share(
            Posterior(calibration, trial.evidence).outcome is Outcome.IDENTIFIED for trial in strangers(trials)
        ),
        species={labels[index]: _reliability(own, labels) for index, own in sorted(by_class.items())},
    )


def _reliability(trials: Sequence[Trial], labels: Sequence[str]) -> Reliability:
    clean = [trial for trial in trials if not trial.view]
    taken_for = Counter(trial.best for trial in trials if not is_right(trial))
    look_alikes = tuple(labels[index] for index, _ in taken_for.most_common(3))
    return Reliability(cases=len(clean), top1=share(map(is_right, clean)), look_alikes=look_alikes)


def accuracy_lines(accuracy: Accuracy | None) -> list[str]:
    if accuracy is None:
        return [f"Accuracy cannot be measured: too few species have two specimens. The bank is {NOT_ON_NEW_TREES}."]
    augmented = "" if accuracy.top1_augmented is None else f", {accuracy.top1_augmented:.1%} turned, blurred and relit"
    both = " The next three lines count pictures as taken and augmented together." if augmented else ""
    return [
        f"Method: {accuracy.method}.{both}",
        f"Honest papers: {accuracy.honest_cleared:.1%} cleared, {accuracy.honest_accused:.1%} accused.",
        f"False papers: {accuracy.lie_caught:.1%} caught, {accuracy.lie_cleared:.1%} cleared.",
        f"Species not in the bank: {accuracy.stranger_named:.1%} given a name.",
        f"Cross-validated top-1 accuracy on {accuracy.cases} images of {len(accuracy.species)} species: "
        f"{accuracy.top1:.1%} as taken{augmented}" + ("." if accuracy.new_trees else f" ({NOT_ON_NEW_TREES})."),
    ]
