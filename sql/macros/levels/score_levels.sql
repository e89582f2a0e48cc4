-- version: 1
-- The rows of `level_scores` for the feature sets in `sets`: `level_errors` at every built-in level, in one pass.
create or replace macro score_levels(sets, reference := 'dynamic') as table
with sided as materialized (
    select *, hash(start_keys) as start_group, hash(end_keys) as end_group
    from level_members(sets)
),

shared as materialized (
    select * from level_reference_rows('sided', reference)
),

errors as (
    select
        feature_set, transition_id, fit.channel_number, n_frames, slot is not null as is_studied,
        { 'sse': sse, 'shares_start': false, 'shares_end': false } as none,
        score_fit(fit, starts.triphone, ends.triphone) as triphone,
        score_fit(fit, starts.whole_triphone, ends.whole_triphone) as whole_triphone,
        score_fit(fit, starts.tree, ends.tree) as tree,
        score_fit(fit, starts.biphone, ends.biphone) as biphone,
        score_fit(fit, starts.monophone, ends.monophone) as monophone,
        score_fit(fit, starts.broad_class, ends.broad_class) as broad_class
    from normalise_fits('sided') as fit
    left join studied_channels using (feature_set, channel_number)
    left join shared as starts on start_group = starts.side_group and fit.channel_number = starts.channel_number
    left join shared as ends on end_group = ends.side_group and fit.channel_number = ends.channel_number
),

sums as (
    select
        feature_set, transition_id, channel_number, count(*) as n_fits, sum(n_frames::double)::bigint as n_values,
        {
            'sse': sum(columns(scored_levels()).sse),
            'is_alone': not bool_or(columns(scored_levels()).shares_start)
            or not bool_or(columns(scored_levels()).shares_end)
        } as "\0"
    from errors
    group by grouping sets ((feature_set, transition_id, is_studied), (feature_set, channel_number))
    having is_studied is not false
)

select sums.*, first_phone, second_phone
from sums
left join sided using (feature_set, transition_id)
