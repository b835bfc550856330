"""What each of the page's views asks.

Every public function here is an address, such as ``insights/plus-minus``; those of ``files`` have no prefix. It takes
a ``Call`` and the request's fields as keywords, and gives a result as a document.
"""
