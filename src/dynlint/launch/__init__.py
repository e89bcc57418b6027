"""What a program is started with: its command line, its options and its config files.

A configuration library is a function from text to a record. This package holds those functions,
over plain Python data, so that the interpreter never has to read the libraries' source. Nothing
here runs or imports the user's code.

Every function returns its values, or raises one of the two errors in `outcomes`. An object that
isn't plain data is the caller's own, and is passed through untouched.
"""
