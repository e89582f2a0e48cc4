-- With many phones, `stored_effects` has only the pairs that were seen, and any other pair's effect is a sum of parts.

-- A symbol has three keys: its own, its group's, and the one that all symbols have.
create table stored_symbol_keys (
    feature_set varchar not null,
    side varchar not null,
    symbol varchar not null,
    symbol_key smallint not null
);

create table stored_effect_parts (
    feature_set varchar not null,
    side varchar not null,
    effect varchar not null, -- 'near', 'far' or 'across'
    first_key smallint not null,
    second_key smallint not null,
    levels float[] not null,
    breaks float[] not null,
    log_duration float not null
);
