"""The kopf operator and the steps of an incident and of a trial. `incident.py` tells the whole story."""
