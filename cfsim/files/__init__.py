"""Reading what people type and save, and writing so that nothing is lost. No dominoes."""
