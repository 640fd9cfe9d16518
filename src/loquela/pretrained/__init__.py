"""Getting and converting pretrained models."""
