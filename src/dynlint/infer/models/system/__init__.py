"""What a program finds around it: its command line, its variables, its files and its packages."""
