"""Downloaded pages, feeds, PDFs and JSON as text. `reader` is the way in; the rest runs in a child process."""
