from edge_app.descriptors.extractor import FeatureExtractor
from edge_app.enrolment.features import extract_reference
from edge_app.enrolment.revision import Revision


def add_references(bank, references, *, local):
    """The bank with these references, all or none."""
    model = bank.manifest.model
    extractor = FeatureExtractor(model.extractors, bank.read)
    features = [extract_reference(each, extractor, model.augmentations, model.seed) for each in references]
    revision = Revision(bank)
    revision.add(references, features, local=local)
    return revision.bank()
