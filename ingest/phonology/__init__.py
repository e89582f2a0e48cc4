"""What labels and words mean: phones, phone sets, lexicons and rewrite rules."""
