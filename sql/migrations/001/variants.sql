-- The latest comparison of canonical with surface phones. A word that the lexicon lacks is one row with neither phone.
create table stored_pronunciation_pairs (
    surface_source varchar not null, -- 'table', 'tier' or 'automatic'
    recording varchar not null,
    speaker varchar not null,
    stretch integer not null,
    pair_number integer not null,
    word_number integer not null,
    word varchar not null,
    canonical varchar,
    surface varchar,
    variant_class varchar,
    rule_line integer,
    start_tick bigint,
    end_tick bigint
);
