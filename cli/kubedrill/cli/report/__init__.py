"""Results as a page and as a spreadsheet. Text from agents and clusters stays text in both."""
