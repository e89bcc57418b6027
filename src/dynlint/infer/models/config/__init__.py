"""Libraries that turn a command line or a file into a program's options.

What each library does with text is in dynlint.launch, over plain data. The modules here describe
the program's classes and functions to it, and turn its answers into the interpreter's values.
"""
