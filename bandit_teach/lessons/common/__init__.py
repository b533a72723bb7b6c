"""What more than one lesson uses. A lesson never imports from another lesson."""
