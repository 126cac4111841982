import tomllib

from typer.testing import CliRunner

from edge_app.simulation import FIELD_WIDTH_MM
from export.cli.main import app


def test_sample_writes_a_data_set_marked_as_simulated(tmp_path):
    folder = tmp_path / "new" / "my sample"
    result = CliRunner().invoke(app, ["sample", str(folder), "--trees", "1", "--spots", "2"])
    assert result.exit_code == 0
    assert "24 simulated images of 12 species" in result.output
    assert len(list(folder.glob("*/*/*.jpg"))) == 24
    description = tomllib.loads((folder / "dataset.toml").read_text())
    assert (description["simulated"], description["field_width_mm"]) == (True, FIELD_WIDTH_MM)
