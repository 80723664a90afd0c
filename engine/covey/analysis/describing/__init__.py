"""What is said about each cluster: profiles, names, rules, stability and the overview."""
