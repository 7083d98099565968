"""What the network learners share: the layers, a replay, a model, and export to ONNX."""
