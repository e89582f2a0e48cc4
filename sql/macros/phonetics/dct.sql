-- version: 1
-- An aggregate over one span's rows of `values_within`: coefficient k of the DCT-II, in the value's unit. The track is
-- the sum of coefficient k times cos(pi k proportion), so 0 is the mean, 1 is positive for a fall and 2 for a dip.
-- NULL if any value is undefined, or if there are no more than k.
create or replace macro dct(value, proportion, k) as
case when count(value) = count(*) and count(*) > k then least(k + 1, 2) * avg(value * cos(pi() * k * proportion)) end
