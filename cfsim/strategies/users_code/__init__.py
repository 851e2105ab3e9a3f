"""Loading, reading, watching, copying and sending the code that users write."""
