"""Results as a page, a spreadsheet and JUnit XML. Text from agents and clusters stays text in each."""
