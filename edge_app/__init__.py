"""The station: captures a frame, runs a species bank on it, shows the finding and logs it."""

import os

# Unless told otherwise before it is imported, onnxruntime reports on its use to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
