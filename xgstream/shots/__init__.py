"""The shot model: features, the Gaussian posterior and its exact reference."""
