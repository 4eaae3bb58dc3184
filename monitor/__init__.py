"""Runs litwatch for people: settings, ledger, sources, schedule, mail, pages and command line."""
