"""The editor: a local server, and in `static` the page that it serves.

The page holds the work in progress and sends all of it with each request, so the server keeps
nothing but caches.
"""
