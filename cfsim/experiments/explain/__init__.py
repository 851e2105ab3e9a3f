"""`explain`: what each choice is worth, and the situations and rules that sum those worths up."""
