"""The kinds of strategy: functions, classes, batch models, cards, weights and networks."""
