"""`starsieve demo`. The stories are model-written and model-labelled (`meta.section`), and are not real news."""
