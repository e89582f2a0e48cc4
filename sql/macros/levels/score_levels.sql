-- version: 1
-- The rows of `level_scores` for the feature sets in `sets`: `level_errors` at every built-in level, in one pass.
-- Hashes stand for names and keys, since numbers are quicker to join and group by.
create or replace macro score_levels(sets, reference := 'dynamic') as table
with sided as materialized (
    select *, hash(feature_set) as set_key, hash(start_keys) as start_group, hash(end_keys) as end_group
    from level_members(sets)
),

shared as materialized (
    select * from level_reference_rows('sided', reference)
),

slots as (
    select hash(feature_set) as set_key, channel_number, slot from studied_channels
),

errors as (
    select
        set_key, transition_id, fit.channel_number, n_frames, slot is not null as is_studied,
        starts.shared_levels as start_levels, ends.shared_levels as end_levels,
        sse as none,
        score_fit(fit, starts.triphone, ends.triphone) as triphone,
        score_fit(fit, starts.whole_triphone, ends.whole_triphone) as whole_triphone,
        score_fit(fit, starts.tree, ends.tree) as tree,
        score_fit(fit, starts.biphone, ends.biphone) as biphone,
        score_fit(fit, starts.monophone, ends.monophone) as monophone,
        score_fit(fit, starts.broad_class, ends.broad_class) as broad_class
    from normalise_fits('sided') as fit
    left join slots using (set_key, channel_number)
    left join shared as starts on start_group = starts.side_group and fit.channel_number = starts.channel_number
    left join shared as ends on end_group = ends.side_group and fit.channel_number = ends.channel_number
),

sums as (
    select
        set_key, transition_id, channel_number, count(*) as n_fits, sum(n_frames::double)::bigint as n_values,
        bit_or(start_levels) & bit_or(end_levels) as shared_levels,
        sum(columns(scored_levels())) as "\0"
    from errors
    group by grouping sets ((set_key, transition_id, is_studied), (set_key, channel_number))
    having is_studied is not false
)

select
    named.feature_set, transition_id, channel_number, n_fits, n_values, first_phone, second_phone,
    {
        'sse': columns(scored_levels()),
        'is_alone': shared_levels & level_bit(alias(columns(scored_levels()))) = 0
    } as "\0"
from sums
left join sided using (set_key, transition_id)
left join stored_feature_sets as named on set_key = hash(named.feature_set)
