-- version: 1
-- The root-mean-square shift that makes up a share of the variance, where `spread` is the deviation.
create or replace macro shift_of(share, spread) as
spread * case when share > 0 then sqrt(share) when share <= 0 then 0 end
