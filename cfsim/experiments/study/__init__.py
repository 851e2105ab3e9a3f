"""Two experiments for one table, `find_card` and `measure_tips`, and `study`, which runs both."""
