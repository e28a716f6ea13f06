"""What the operator does about an Incident, a Drill and a Trial."""
