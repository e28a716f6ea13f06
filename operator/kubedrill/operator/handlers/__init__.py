"""What the operator does about an Incident and about a Trial."""
