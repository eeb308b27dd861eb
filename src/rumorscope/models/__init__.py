"""Text in, arrays out."""

import os

# ONNX Runtime reads this when it is imported. Without it, it reports to Microsoft even with its events disabled.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
