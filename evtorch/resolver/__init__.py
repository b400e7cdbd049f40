"""Single- and twin-candidate models, the rules, and the threshold."""
