-- version: 1
-- One row for each pooled transition of the feature sets in `sets`, with its keys at every built-in level as hashes.
-- Only `whole_triphone` shares a key between the two sides, and it has none unless the build's preset is `paper`.
create or replace macro level_members(sets) as table
with preset as (
    select arg_max(settings ->> 'preset', build) = 'paper' as is_paper
    from stored_builds
)

select
    feature_set, transition_id, speaker, first_phone, second_phone,
    {
        'triphone': hash(feature_set, 'start', first_triphone),
        'whole_triphone': case when is_paper then hash(feature_set, first_triphone) end,
        'tree': hash(feature_set, 'start', trees.start_key),
        'biphone': hash(feature_set, 'start', diphone),
        'monophone': hash(feature_set, 'start', first_phone),
        'broad_class': hash(feature_set, 'start', classes.start_key)
    } as start_keys,
    {
        'triphone': hash(feature_set, 'end', second_triphone),
        'whole_triphone': case when is_paper then hash(feature_set, second_triphone) end,
        'tree': hash(feature_set, 'end', trees.end_key),
        'biphone': hash(feature_set, 'end', diphone),
        'monophone': hash(feature_set, 'end', second_phone),
        'broad_class': hash(feature_set, 'end', classes.end_key)
    } as end_keys
from label_keys()
cross join query_table(sets)
cross join preset
left join tree_keys as trees using (feature_set, transition_id)
left join broad_class_keys as classes using (transition_id)
anti join excluded_transitions using (transition_id)
anti join unshared_transitions using (transition_id)
where is_pooled
