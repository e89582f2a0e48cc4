-- version: 1
-- A formant's correction at FAVE's point: its `own`, or in a steady vowel the one `typed` at the midpoint. In a gliding
-- vowel that one only shows the track to be wrong, if it is over 5% from the `measured` value; the result is then NaN.
create or replace macro fave_correction(own, typed, measured, is_steady) as
case
    when own is not null then own
    when typed is null or is_steady then typed
    when abs(typed / measured - 1) <= 0.05 then null
    else 'nan'::double
end
