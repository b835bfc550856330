"""The workbench: a local server that keeps the open files, and hands the page's questions to the library."""
