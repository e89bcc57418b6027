"""The language server. Only `dynlint server` imports it, and pygls with it."""
