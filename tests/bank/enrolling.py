from edge_app.bank.describing import describe_reference
from edge_app.bank.enrolment import Revision
from edge_app.descriptors.registry import Describer


def add_references(bank, references, *, local):
    """The bank with these references, all or none."""
    model = bank.manifest.model
    describer = Describer(model.extractors, bank.read)
    described = [describe_reference(each, describer, model.altered_copies, model.seed) for each in references]
    revision = Revision(bank)
    revision.add(references, described, local=local)
    return revision.bank()
