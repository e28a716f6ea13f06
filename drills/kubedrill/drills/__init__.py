"""What a drill adds to a live incident: a responder, its access to the cluster, and the repair's grade."""
