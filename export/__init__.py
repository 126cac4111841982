"""The laboratory: turns reference images into a species bank, measures it and publishes it."""

import edge_app  # noqa: F401 - turns onnxruntime's telemetry off before any library here can import it
