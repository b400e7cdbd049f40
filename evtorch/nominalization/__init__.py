"""Whether a Chinese verb is used as a noun, after Ma and Huang (2006)."""
