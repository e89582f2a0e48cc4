-- The locus equation of each speaker's consonants. Needs the feature set formants.
select speaker, consonant, n_tokens, n_vowels, slope, intercept, r_squared, locus
from locus_equations
order by speaker, slope
