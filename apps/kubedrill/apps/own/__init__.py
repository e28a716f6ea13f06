"""A team's own application, from its folder to what plans are drawn on."""
