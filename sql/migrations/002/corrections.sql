-- What a person changed. It has four columns and no more, so that a plain `insert ... values` works, and it checks its
-- own rows, so that any client is told of a mistake.
create table corrections (
    phone_id bigint not null,
    measure varchar not null default 'note',
    value double,
    note varchar,
    primary key (phone_id, measure),
    check (measure in (
        'f0', 'f1', 'f2', 'f3', 'f4', 'fave_f1', 'fave_f2', 'fave_f3', 'b1', 'b2', 'b3', 'b4', 'vot', 'burst_time',
        'excluded', 'note'
    )),
    check (value is not null or measure in ('excluded', 'note')),
    check (measure != 'note' or value is null),
    check (measure != 'excluded' or value in (0, 1)),
    check (measure != 'f0' or value between 10 and 5000),
    check (measure not in ('f1', 'f2', 'f3', 'f4', 'fave_f1', 'fave_f2', 'fave_f3') or value between 20 and 24000),
    check (measure not in ('b1', 'b2', 'b3', 'b4') or value between 10 and 24000),
    check (measure != 'vot' or value between -0.999 and 0.999),
    check (measure != 'burst_time' or value between 0 and 1000000)
);

-- The token that each correction was made for, as the first build after it found it. A relabelled token keeps its id.
create table stored_corrected_tokens (
    phone_id bigint not null,
    measure varchar not null,
    value double,
    recording varchar not null,
    speaker varchar not null,
    phone varchar not null,
    start_tick bigint not null,
    sound varchar -- the stamp of its recording's
);

-- The tokens that were excluded when the trees and the held-out study were last made.
create table stored_exclusions (
    phone_id bigint not null
);

-- The cells of a sheet as they were when it was last imported, where they differed from its export.
create table stored_imported_cells (
    sheet varchar not null, -- its path, and which export it came from
    phone_id bigint not null,
    heading varchar not null,
    digest varchar not null,
    primary key (sheet, phone_id, heading)
);
