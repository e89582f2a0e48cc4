-- version: 1
-- key: feature_set, channel
-- One row for each channel that the levels and `coarticulation` add up: F1 to F3 of `formants`, and all of any other
-- set. `set variable study_channels = ['f1', 'f2']` chooses others, and `study_feature_sets` likewise chooses sets.
-- slot: The row's number, from 1.
with misnamed as (
    select name, 'study_feature_sets' as variable
    from unnest(getvariable('study_feature_sets')::varchar[]) as asked (name)
    anti join stored_feature_sets on name = feature_set
    union all
    select name, 'study_channels'
    from unnest(getvariable('study_channels')::varchar[]) as asked (name)
    anti join stored_channels on name = channel
)

select
    feature_set,
    channel,
    channel_number,
    (row_number() over (order by feature_set, channel_number))::smallint as slot
from stored_channels
inner join stored_feature_sets using (feature_set)
where (select count(error(variable || ' names "' || name || '", which the view `channels` lacks')) from misnamed) = 0
    and coalesce(list_contains(getvariable('study_feature_sets')::varchar[], feature_set), true)
    and coalesce(
        list_contains(getvariable('study_channels')::varchar[], channel),
        is_imported or split_part(feature_set, '+', 1) != 'formants' or regexp_full_match(channel, '(d+_)?f[123]')
    )
