"""The parts of a training run. `allyouneed.training` has the loop."""
