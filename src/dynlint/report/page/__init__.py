"""The HTML page: its template, its style and script, and what fills them."""
