-- Differences between canonical and surface phones by class, from `coartic variants`.
-- result: variants
select variant_class, n_differences, share_of_differences, rate, is_automatic
from variants_by_class
order by variant_class = 'unexplained', n_differences desc, variant_class
