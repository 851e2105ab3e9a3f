"""`explain`: what each choice is worth, summed by kind of choice, and tips that follow from it."""
