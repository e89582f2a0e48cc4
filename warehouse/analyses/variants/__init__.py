"""Pronunciation variants: rewrite rules, expanded lexicons, and canonical phones against surface phones."""
