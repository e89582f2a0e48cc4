-- version: 4
-- True if the warehouse has a channel, in the feature set if one is named. Else an error that says what it has, and
-- how to add to it. A name that means several things, as `c1` does beside `mfcc` and `plp`, needs its set.
create or replace macro require_channel(wanted, wanted_set) as (
    with sets as (
        select
            feature_set, is_imported,
            list(channel order by channel_number) as names,
            case when len(names) > 20 then names[1] || ' to ' || names[-1] else array_to_string(names, ', ') end
                as listed
        from stored_channels
        inner join stored_feature_sets using (feature_set)
        group by feature_set, is_imported
    ),

    holdings as (
        select
            bool_or(list_contains(names, wanted) and coalesce(feature_set = wanted_set, true)) as is_found,
            count(*) filter (list_contains(names, wanted) and regexp_matches(feature_set, ':\d+$')) as n_layers,
            list(distinct split_part(feature_set, '+', 1)) filter (list_contains(names, wanted) and not is_imported)
                as kinds,
            string_agg(feature_set || ' (' || listed || ')', ', ' order by feature_set) as held,
            list(feature_set) as held_sets,
            string_agg(feature_set || ',', '' order by feature_set) filter (not is_imported) as computed
        from sets
    )

    select
        case
            when wanted_set is null and (n_layers > 1 or len(kinds) > 1)
                then error(concat(
                    'there is no channel "', wanted, '" without its feature set, since ',
                    case
                        when n_layers > 1 then 'several layers'
                        else array_to_string(list_sort(kinds), ' and ')
                    end,
                    ' each have one; name the set with --feature-set, or in SQL with feature_set :='
                ))
            when is_found then true
            else error(concat(
                'there is no channel "', wanted, '"', ' in a feature set "' || wanted_set || '"',
                '; this warehouse has ', coalesce(held, 'no frames'),
                case
                    when list_contains(held_sets, needed) then ''
                    when split_part(needed, '+', 1) = feature_set_of(wanted)
                        then concat('; add it with `coartic build --features ', computed, needed, '`')
                    else '; `coartic build --features` adds other sets, and --frames imports any'
                end
            ))
        end
    from holdings
    cross join (select coalesce(wanted_set, feature_set_of(wanted)) as needed)
)
