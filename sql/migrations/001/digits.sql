create table stored_confidences (
    run integer not null,
    system varchar not null,
    utterance varchar not null,
    measure varchar not null,
    confidence double not null
);

create table stored_tuned_weights (
    run integer not null,
    fold smallint not null,
    system varchar not null,
    term varchar not null,
    weight double not null
);

-- Graphs are large, so only those of the latest run are kept, beside the imported ones.
create table stored_word_graph_arcs (
    origin varchar not null,
    utterance varchar not null,
    arc integer not null,
    source_node integer not null,
    target_node integer not null,
    start_tick bigint not null,
    end_tick bigint not null,
    word varchar,
    acoustic double not null,
    language double not null,
    rescored double
);
