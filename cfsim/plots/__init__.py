"""Figures, the drawing of a table, and the HTML pages. They draw; they compute nothing."""
