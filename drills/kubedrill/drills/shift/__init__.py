"""A shift: faults that keep coming on one shop, and a responder who is paged for as long as alerts fire."""
