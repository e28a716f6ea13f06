"""Live drills: an incident held at its page, a responder's way in, and the grade. Start at `conducting`."""
