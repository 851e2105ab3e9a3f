"""The server behind `cfsim web`: a thin layer over the game and the judge."""
