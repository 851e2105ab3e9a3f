"""All that a person reads: sentences, tables, figures and pages. A file for each kind of result."""
