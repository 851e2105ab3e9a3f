"""The commands: they parse, call the library and print. Imports wait, so that help is quick."""
