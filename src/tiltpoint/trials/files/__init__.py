"""The tables that trials read and write."""
