-- version: 1
-- key: feature_set, speaker, channel_number
-- One row for each speaker and channel: what normalises it, from the frames inside the speaker's speech phones.
-- Speech that is kept out of pooled figures counts only for a speaker who has no other.
-- mean: The mean raw value.
-- deviation: The population deviation, or 1 for a channel that never varies.
-- n_values: Number of defined values.
with moments as (
    select
        feature_set,
        speaker,
        channel_number,
        sum(n_values)::bigint as n_values,
        sum(total) / sum(n_values) as mean,
        sum(total_squares) / sum(n_values) as mean_square
    from stored_speaker_sums
    where n_values > 0
    group by feature_set, speaker, channel_number, is_pooled
    qualify is_pooled = bool_or(is_pooled) over (partition by feature_set, speaker, channel_number)
)

select
    feature_set,
    speaker,
    channel_number,
    mean,
    case when mean_square - mean * mean > 1e-13 * mean_square then sqrt(mean_square - mean * mean) else 1 end
        as deviation,
    n_values
from moments
