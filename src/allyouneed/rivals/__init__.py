"""The baselines: the recurrent and convolutional translators of 2017."""
