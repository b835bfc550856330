"""What each of the page's views asks. Every function takes a ``Call`` and the request's fields as keywords."""
