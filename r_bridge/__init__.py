"""Cross-validation against R, through rpy2."""
