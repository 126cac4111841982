"""Cells of the report's tables that hold more than text."""

from markupsafe import Markup

from export.reporting import data_url
from export.training.collection import Collection


def picture(collection: Collection, image: int) -> Markup:
    reference, address = collection.references[image], data_url(collection.features[image].picture, "jpeg")
    specimen = f"{reference.specimen}: " if reference.specimen else ""
    cell = Markup('<span class="picture"><img src="{0}" alt="{1}"><b>{1}</b><small>{2}{3}</small></span>')
    return cell.format(address, reference.label, specimen, reference.path.name)


def shaded(count: int, total: int, meaning: str, *, right: bool) -> Markup:
    """A count in the confusion matrix, the darker the larger its share of the row."""
    return Markup('<span class="count {}" style="--share: {:.2f}" title="{}: {} of {}">{}</span>').format(
        "right" if right else "wrong", count / total, meaning, count, total, count
    )
