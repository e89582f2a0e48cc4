-- version: 1
-- key: feature_set, transition_id, channel_number
-- One row for each feature set and pooled transition, over its studied channels, and one for each feature set and
-- channel, over its transitions: the squared error at each level, with dynamic references. Each level's column holds
-- `sse`, and for a transition `is_alone`. The study's views stand on this one, of which a build stores a copy.
-- transition_id: The transition; NULL in a channel's row.
-- channel_number: The channel; NULL in a transition's row.
-- n_fits: Number of fits that the row adds up.
-- none: The fits' own error.
-- triphone: The error with triphone references.
-- whole_triphone: That with one reference for both halves of a triphone, if the build's preset is `paper`.
-- tree: That with the tree's references.
-- biphone: That with biphone references.
-- monophone: That with monophone references.
-- broad_class: That with the references of pairs of broad classes.
with copies as materialized (
    select feature_set, is_current from study_copies
),

uncopied as (
    select feature_set from copies where not is_current
)

select
    feature_set, transition_id, first_phone, second_phone, channel_number, n_fits, n_values,
    none, triphone, whole_triphone, tree, biphone, monophone, broad_class
from (
    from stored_level_scores semi join (from copies where is_current) using (feature_set)
    union all by name
    from score_levels('uncopied')
)
