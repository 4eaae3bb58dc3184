"""What a workspace learns from its owner: decisions in, triage models and topics out."""
