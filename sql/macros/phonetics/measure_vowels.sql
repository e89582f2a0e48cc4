-- version: 2
-- Each row of `points`, which names vowel tokens with a `proportion`, with its measures there, corrected and raw, and
-- its class: the base of `vowels` and `fave_vowels`. `corrected` is like `token_corrections`; a NaN formant means that
-- the measured one is wrong, and the right one unknown.
create or replace macro measure_vowels(points, corrected := 'token_corrections') as table
with _points as materialized (from query_table(points)),

_places as ( -- noqa: ST03
    select recording, speaker, start_time, end_time, proportion, phone_id from _points
),

formants as (
    select
        phone_id, _value1 as f1_raw, _value2 as f2_raw, _value3 as f3_raw,
        list_position(_names, 'b1') as _b1, list_position(_names, 'b2') as _b2, list_position(_names, 'b3') as _b3,
        interpolated(_near[_b1], _far[_b1], _share) as b1_raw,
        interpolated(_near[_b2], _far[_b2], _share) as b2_raw,
        interpolated(_near[_b3], _far[_b3], _share) as b3_raw
    from point_frames('_places', 'f1', proportion)
),

pitches as (
    select phone_id, _value1 as f0_raw from point_frames('_places', 'f0', proportion)
),

classes as (
    select phone_id, arg_min(vowel_class, rule) as vowel_class from matching_rules('_points') group by phone_id
)

select
    _points.*,
    coalesce(classes.vowel_class, phone) as vowel_class,
    coalesce(made.f0, f0_raw) as f0,
    nullif(coalesce(made.f1, f1_raw), 'nan') as f1,
    nullif(coalesce(made.f2, f2_raw), 'nan') as f2,
    nullif(coalesce(made.f3, f3_raw), 'nan') as f3,
    -- A formant that was moved by over 5% is another resonance, whose bandwidth is not known.
    coalesce(made.b1, case when abs(made.f1 / f1_raw - 1) > 0.05 then null else b1_raw end) as b1,
    coalesce(made.b2, case when abs(made.f2 / f2_raw - 1) > 0.05 then null else b2_raw end) as b2,
    coalesce(made.b3, case when abs(made.f3 / f3_raw - 1) > 0.05 then null else b3_raw end) as b3,
    f0_raw, f1_raw, f2_raw, f3_raw, b1_raw, b2_raw, b3_raw,
    coalesce(made.f0, made.f1, made.f2, made.f3, made.b1, made.b2, made.b3) is not null as is_corrected,
    chosen.quality::double as quality
from _points
inner join formants using (phone_id)
left join pitches using (phone_id)
left join classes using (phone_id)
left join query_table(corrected) as made using (phone_id)
left join (select phone_id, quality from formant_analyses where rank = 1) as chosen using (phone_id)
