"""What estimators share: results, arguments, resampling, p-values, seeds and tasks."""
