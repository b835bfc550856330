"""Each kind of workbook, read as the cells that a spreadsheet shows."""
